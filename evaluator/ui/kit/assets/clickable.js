// Shows server-made HTML and reports clicks on its [data-action] elements.
export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".content");
  if (root.shown !== data.html) {
    root.innerHTML = root.shown = data.html;
    // A list keeps its current row in sight without moving the page.
    for (const row of root.querySelectorAll(".scrolls .current")) {
      const list = row.closest(".scrolls");
      list.scrollTop = row.offsetTop - (list.clientHeight - row.clientHeight) / 2;
    }
    setTimeout(() => root.querySelector("[data-reveal]")?.scrollIntoView({ block: "nearest", behavior: "smooth" }), 250);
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
