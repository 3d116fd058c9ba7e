// The sidebar's list of methods or datasets. It answers a click at once, and reports its whole state,
// so that quick clicks cannot get lost. Names are only ever set as textContent.

function button(className, textContent, label, onclick) {
  const node = element("button", { className, textContent, title: label, onclick });
  node.setAttribute("aria-label", label);
  return node;
}

function swatch({ colour, dash }) {
  const node = element("i", { className: `swatch ${dash}` });
  node.style.color = colour;
  return node;
}

export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".ticks");
  const told = JSON.stringify({ shown: data.shown, ours: data.ours });
  // The answer to an earlier click must not undo a later one.
  root.unanswered ??= [];
  const answered = root.unanswered.indexOf(told);
  root.unanswered = answered < 0 ? [] : root.unanswered.slice(answered + 1);
  if (!root.unanswered.length) root.state = JSON.parse(told);
  const names = data.items.map((item) => item.name);

  function change(changes) {
    Object.assign(root.state, changes);
    root.unanswered.push(JSON.stringify(root.state));
    const event = { ...root.state };
    afterPaint(() => setTriggerValue("event", event));
    draw();
  }

  function toggle(name) {
    const { shown } = root.state;
    const isInOrder = shown.every((one, index) => !index || names.indexOf(shown[index - 1]) < names.indexOf(one));
    const withIt = isInOrder ? names.filter((one) => one === name || shown.includes(one)) : [...shown, name];
    const others = shown.filter((one) => one !== name);
    change({ shown: others.length === shown.length ? withIt : others.length ? others : names });
  }

  function row(item) {
    const { shown, ours } = root.state;
    const isOurs = item.name === ours;
    const box = element("input", {
      type: "checkbox",
      checked: shown.includes(item.name),
      onchange: () => toggle(item.name),
    });
    const name = element("span", { textContent: item.label, title: item.label });
    const node = element(
      "li",
      { className: isOurs ? "ours" : "" },
      element("label", {}, box, ...(item.look ? [swatch(item.look)] : []), name),
    );
    node.append(button("only", "only", `Only ${item.label}`, () => change({ shown: [item.name] })));
    if (item.look) {
      const mark = button("mark", "ours", `${item.label} is ours`, () => change({ ours: isOurs ? null : item.name }));
      mark.setAttribute("aria-pressed", isOurs);
      node.append(mark);
      node.onpointerenter = () => dispatchEvent(new CustomEvent("maskboard-lift", { detail: item.name }));
      node.onpointerleave = () => dispatchEvent(new CustomEvent("maskboard-lift", { detail: null }));
    }
    return node;
  }

  function draw() {
    const controls = () => [...root.querySelectorAll("li input, li button")];
    const focused = controls().indexOf(root.getRootNode().activeElement);
    const count = root.state.shown.length;
    const all =
      count < names.length
        ? [
            button("all", `${count} of ${names.length} · show all`, `Show all ${data.title.toLowerCase()}`, () =>
              change({ shown: names }),
            ),
          ]
        : [];
    root.replaceChildren(element("header", {}, data.title, ...all), element("ul", {}, ...data.items.map(row)));
    controls()[focused]?.focus({ preventScroll: true });
    const hidden = names.filter((name) => !root.state.shown.includes(name));
    if (data.title === "Methods") dispatchEvent(new CustomEvent("maskboard-hide", { detail: hidden }));
  }
  draw();
}
