// Shows server-made HTML and reports clicks on its [data-action] elements.

// A list keeps its current row in sight without moving the page. With no `place`, the HTML has marked it.
function showCurrentRow(root, place) {
  if (place !== null) {
    root.querySelectorAll("tbody tr").forEach((row, index) => {
      row.classList.toggle("current", index === place);
    });
  }
  for (const row of root.querySelectorAll(".scrolls .current")) {
    const list = row.closest(".scrolls");
    list.scrollTop = row.offsetTop - (list.clientHeight - row.clientHeight) / 2;
  }
}

export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".content");
  const isNew = root.shown !== data.html;
  if (isNew) {
    root.innerHTML = root.shown = data.html;
    for (const board of root.querySelectorAll(".board"))
      board.onscroll = () => board.classList.toggle("sideways", board.scrollLeft > 0);
    setTimeout(
      () => root.querySelector("[data-reveal]")?.scrollIntoView({ block: "nearest", behavior: "smooth" }),
      250,
    );
  }
  if (isNew || root.current !== data.current) {
    root.current = data.current;
    showCurrentRow(root, data.current);
  }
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
  // A picture that the server cannot give leaves a note, not a broken icon.
  for (const image of root.querySelectorAll("img")) {
    image.onload = image.onerror = () => image.classList.add(image.naturalWidth ? "arrived" : "absent");
    if (image.naturalWidth) image.onload();
  }
}
