// Shows the picture with the places of the results, and lets the user point at one or draw a box.
// All places are in pixels of the image.

import { shape } from "./dom.js";
import { boundsOf, centreOf, clamp, nearest } from "./geometry.js";
import { Zoom } from "./zoom.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const CLICK = 3; // screen pixels that a click may move by
const REACH = { mouse: 6, finger: 28 }; // screen pixels from which a place is pointed at
const STEP = 0.02; // of the image, for each key press

export class Stage {
  box = null; // left, top, right and bottom
  zoom;
  #svg;
  #listener;
  #size = [1, 1];
  #places = [];
  #stops = []; // what the arrow keys go through: {polygon, line}
  #stop = null;
  #layers = { places: shape("g", {}), cursor: shape("polygon", { class: "cursor" }), box: shape("rect", { class: "box" }) };

  // The listener has point(number) and box().
  constructor(svg, listener) {
    [this.#svg, this.#listener] = [svg, listener];
    this.zoom = new Zoom(svg);
    svg.addEventListener("pointermove", (event) => this.#hover(event));
    svg.addEventListener("pointerdown", (event) => this.#drag(event));
    svg.addEventListener("keydown", (event) => this.#press(event));
    svg.addEventListener("blur", () => this.#moveTo(null));
  }

  // A finger scrolls the page, unless a box has been asked for.
  set isBoxing(value) {
    this.#svg.classList.toggle("boxing", value);
  }

  get isBoxing() {
    return this.#svg.classList.contains("boxing");
  }

  show(image) {
    this.#svg.toggleAttribute("hidden", !image);
    this.setBox(null);
    this.mark([], 0);
    if (!image) return;
    const { picture, width, height } = image;
    this.#size = [width, height];
    this.#svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
    this.#svg.replaceChildren(shape("image", { href: picture, width, height, preserveAspectRatio: "none" }), ...Object.values(this.#layers));
    this.zoom.start(this.#size);
  }

  // Outlines the items that lie on this page. A dark casing keeps each visible on any ground.
  mark(items, page, words) {
    const own = items.map((item, number) => ({ ...item, number })).filter((item) => item.polygon && item.page === page);
    this.#places = own.map(({ polygon, kind, number }) => {
      const lines = ["casing", "outline"].map((name) => shape("polygon", { points: polygon, class: name }));
      const node = shape("g", { class: `place ${kind}` });
      node.append(...lines);
      return { polygon, number, node };
    });
    this.#layers.places.replaceChildren(...this.#places.map(({ node }) => node));
    this.#stops = words ?? own.map(({ polygon, number }) => ({ polygon, line: number }));
    this.#moveTo(null);
  }

  highlight(number, reveals) {
    for (const place of this.#places) {
      place.node.classList.toggle("active", place.number === number);
      if (reveals && place.number === number) this.zoom.reveal(place.polygon);
    }
  }

  setBox(box) {
    this.box = box;
    const [left, top, right, bottom] = box ?? [0, 0, 0, 0];
    for (const [name, value] of Object.entries({ x: left, y: top, width: right - left, height: bottom - top })) {
      this.#layers.box.setAttribute(name, value);
    }
  }

  #at(event) {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(this.#svg.getScreenCTM().inverse());
    return [x, y];
  }

  #placeAt(event) {
    const reach = REACH[event.pointerType === "mouse" ? "mouse" : "finger"] / this.zoom.scale;
    return nearest(this.#places, this.#at(event), reach);
  }

  #hover(event) {
    const place = event.pointerType === "mouse" && !event.buttons && this.#placeAt(event);
    if (place && !place.node.classList.contains("active")) this.#listener.point(place.number);
  }

  // The whole pixels around some points: inside the image, and at least one.
  #boxAround(points) {
    const [left, top, right, bottom] = boundsOf(points);
    const [x, y] = [left, top].map((edge, axis) => clamp(Math.floor(edge), 0, this.#size[axis] - 1));
    return [x, y, clamp(Math.ceil(right), x + 1, this.#size[0]), clamp(Math.ceil(bottom), y + 1, this.#size[1])];
  }

  #drag(down) {
    if (down.button) return;
    const [before, anchor, done] = [this.box, this.#at(down), new AbortController()];
    const on = (type, action) => document.addEventListener(type, action, { signal: done.signal });
    const hasMoved = (event) => Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > CLICK;
    const draws = down.pointerType === "mouse" || this.isBoxing;
    on("pointermove", (event) => draws && hasMoved(event) && this.setBox(this.#boxAround([anchor, this.#at(event)])));
    on("pointercancel", () => (done.abort(), this.setBox(before)));
    on("pointerup", (event) => {
      done.abort();
      if (this.box !== before) this.#listener.box();
      else if (!hasMoved(event)) this.#listener.point(this.#placeAt(down)?.number);
    });
  }

  #press(event) {
    const arrow = ARROWS[event.key];
    if (arrow && !this.box) {
      this.#moveTo(this.#neighbour(arrow));
    } else if (arrow) {
      const steps = arrow.map((sign, axis) => sign * Math.ceil(STEP * this.#size[axis]));
      const corners = [this.box.slice(0, 2), this.box.slice(2)];
      const moved = corners.map((corner, n) => corner.map((edge, axis) => edge + steps[axis] * (n || !event.shiftKey)));
      this.setBox(this.#boxAround(moved));
      this.#listener.box();
    } else if (event.key === "Enter" && !this.box) {
      const middle = [0.25, 0.75].map((share) => this.#size.map((side) => share * side));
      this.setBox(this.#boxAround(this.#stop?.polygon ?? middle));
      this.#listener.box();
    } else {
      return;
    }
    event.preventDefault();
  }

  #neighbour([across, down]) {
    const [stops, stop] = [this.#stops, this.#stop];
    if (!stop) return stops[0];
    if (across) return stops[stops.indexOf(stop) + across] ?? stop;
    const distance = (other) => Math.abs(centreOf(other.polygon)[0] - centreOf(stop.polygon)[0]);
    return stops.filter((other) => other.line === stop.line + down).sort((a, b) => distance(a) - distance(b))[0] ?? stop;
  }

  #moveTo(stop) {
    this.#stop = stop;
    this.#layers.cursor.setAttribute("points", stop?.polygon ?? "");
    if (!stop) return;
    this.zoom.reveal(stop.polygon);
    this.#listener.point(stop.line);
  }
}
