// The plotting area of a panel: where values lie in it, its ticks and its titles.

const MARGIN = { left: 50, right: 30, top: 4, bottom: 36 };
const MOST_TICKS = 6;

// The multiples of 1, 2 or 5 times a power of ten that lie between the ends.
function ticksBetween(low, high) {
  const least = (high - low) / MOST_TICKS;
  const power = 10 ** Math.floor(Math.log10(least));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((one) => one >= least);
  const [first, last] = [Math.ceil(low / step - 1e-9), Math.floor(high / step + 1e-9)];
  return Array.from({ length: last - first + 1 }, (_, index) => Number(((first + index) * step).toPrecision(12)));
}

const tickAsText = (value) => String(value).replace("-", "−");

export class Axes {
  // `limits` are x from, x to, y from and y to. The size is the whole frame's.
  constructor(limits, width, height) {
    this.limits = limits;
    this.width = width - MARGIN.left - MARGIN.right;
    this.height = height - MARGIN.top - MARGIN.bottom;
  }

  // Pixels count from the area's top left corner.
  right(x) {
    const [from, to] = this.limits;
    return ((x - from) / (to - from)) * this.width;
  }

  down(y) {
    const [, , from, to] = this.limits;
    return ((to - y) / (to - from)) * this.height;
  }

  valuesAt({ right, down }) {
    const [x0, x1, y0, y1] = this.limits;
    return { x: x0 + (right / this.width) * (x1 - x0), y: y1 - (down / this.height) * (y1 - y0) };
  }

  // Where a pointer is, or the nearest place in the area. `frame` is the element that holds it.
  locate(event, frame) {
    const corner = frame.getBoundingClientRect();
    const [x, y] = [event.clientX - corner.left - MARGIN.left, event.clientY - corner.top - MARGIN.top];
    const [right, down] = [clamp(x, 0, this.width), clamp(y, 0, this.height)];
    return { right, down, isInside: right === x && down === y };
  }

  // The area as an element, which cuts off what it holds.
  clipped(...shapes) {
    return shape("svg", { x: MARGIN.left, y: MARGIN.top, width: this.width, height: this.height }, ...shapes);
  }

  unclipped(...shapes) {
    return shape("g", { transform: `translate(${MARGIN.left} ${MARGIN.top})` }, ...shapes);
  }

  shapes(xTitle, yTitle, marksZero) {
    const { width, height } = this;
    const [x0, x1, y0, y1] = this.limits;
    const ofX = ticksBetween(x0, x1).flatMap((x) => [
      shape("path", { d: `M${this.right(x)},0V${height}`, class: "grid" }),
      shape("text", { x: this.right(x), y: height + 12, class: "x-tick" }, tickAsText(x)),
    ]);
    const ofY = ticksBetween(y0, y1).flatMap((y) => [
      shape("path", { d: `M0,${this.down(y)}H${width}`, class: marksZero && y === 0 ? "zero" : "grid" }),
      shape("text", { x: -3, y: this.down(y) + 3, class: "y-tick" }, tickAsText(y)),
    ]);
    const titles = [
      shape("text", { x: width / 2, y: height + 28, class: "axis-title" }, xTitle),
      shape("text", { transform: `translate(-38 ${height / 2}) rotate(-90)`, class: "axis-title" }, yTitle),
    ];
    return this.unclipped(...ofX, ...ofY, ...titles);
  }
}
