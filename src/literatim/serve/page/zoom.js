// Sizes the picture inside its frame, which scrolls.

import { boundsOf, clamp } from "./geometry.js";

const MOST = 12; // times the size at which the whole picture fits
const NARROW = 0.6; // a picture that would fill less of the frame's width starts at the full width

export class Zoom {
  #svg;
  #frame;
  #size = [1, 1];
  #factor = 1;

  constructor(svg) {
    [this.#svg, this.#frame] = [svg, svg.parentElement];
    addEventListener("resize", () => this.#apply());
  }

  // Screen pixels for each of the image's.
  get scale() {
    return this.#whole * this.#factor;
  }

  get #whole() {
    const height = parseFloat(getComputedStyle(this.#frame).maxHeight) - 4;
    return Math.min(this.#frame.clientWidth / this.#size[0], height / this.#size[1]);
  }

  start(size) {
    this.#size = size;
    const filled = (this.#whole * size[0]) / this.#frame.clientWidth;
    this.#factor = filled < NARROW && size[1] > size[0] ? Math.min(1 / filled, MOST) : 1;
    this.#apply();
    this.#frame.scrollTo(0, 0);
  }

  // Keeps the middle of the frame in place.
  by(ratio) {
    const [frame, before] = [this.#frame, this.scale];
    const middle = [frame.scrollLeft + frame.clientWidth / 2, frame.scrollTop + frame.clientHeight / 2];
    this.#factor = clamp(this.#factor * ratio, 1, MOST);
    this.#apply();
    this.#centre(middle.map((edge) => edge / before));
  }

  reveal(polygon) {
    const [left, top, right, bottom] = boundsOf(polygon).map((edge) => edge * this.scale);
    const { scrollLeft: x, scrollTop: y, clientWidth, clientHeight } = this.#frame;
    if (left >= x && top >= y && right <= x + clientWidth && bottom <= y + clientHeight) return;
    const middle = [Math.min((left + right) / 2, left + 0.45 * clientWidth), (top + bottom) / 2];
    this.#centre(middle.map((edge) => edge / this.scale));
  }

  #centre([x, y]) {
    this.#frame.scrollTo(x * this.scale - this.#frame.clientWidth / 2, y * this.scale - this.#frame.clientHeight / 2);
  }

  #apply() {
    const [width, height] = this.#size.map((side) => `${Math.floor(side * this.scale)}px`);
    Object.assign(this.#svg.style, { width, height });
  }
}
