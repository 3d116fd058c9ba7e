// Shows server-made HTML and reports clicks on its [data-action] elements.
export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".content");
  if (root.shown !== data.html) root.innerHTML = root.shown = data.html;
  const report = (event) => {
    const target = event.target.closest("[data-action]");
    if (!target) return;
    event.preventDefault();
    setTriggerValue("event", JSON.parse(target.dataset.action));
  };
  root.onclick = report;
  root.onkeydown = (event) => {
    if (event.key === "Enter" || event.key === " ") report(event);
  };
}
