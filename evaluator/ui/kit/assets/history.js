// One action of the user's makes one entry in the history. Streamlit pushes an entry for a change of
// page and another for each change of the query, so that Back would take several presses.
if (!history.pushesOncePerAction) {
  history.pushesOncePerAction = true;
  const push = history.pushState.bind(history);
  let hasActed = false;
  for (const type of ["pointerdown", "keydown", "drop"]) addEventListener(type, () => (hasActed = true), true);
  addEventListener("popstate", () => (hasActed = false));
  history.pushState = (...entry) => {
    if (hasActed) push(...entry);
    else history.replaceState(...entry);
    hasActed = false;
  };
}
