// The image on its canvas, with the user's box and the outlines of what was found.

const SHOWN = 1200; // pixels of the canvas's longer side, at the most
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export class Stage {
  box = null; // left, top, right and bottom, from 0 to 1
  #canvas;
  #image;
  #outlines = [];

  constructor(canvas, onBox) {
    this.#canvas = canvas;
    let anchor = null;
    let before = null;
    const at = (event) => {
      const { left, top, width, height } = canvas.getBoundingClientRect();
      return [clamp((event.clientX - left) / width, 0, 1), clamp((event.clientY - top) / height, 0, 1)];
    };
    const drop = (keep) => {
      if (!anchor) return;
      anchor = null;
      const [left, top, right, bottom] = this.box ?? [0, 0, 0, 0];
      const side = Math.min((right - left) * canvas.clientWidth, (bottom - top) * canvas.clientHeight);
      if (keep && this.box !== before && side >= 4) onBox();
      else this.mark(before, this.#outlines);
    };
    canvas.addEventListener("pointerdown", (event) => {
      [anchor, before] = [at(event), this.box];
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (!anchor) return;
      const [[x0, y0], [x1, y1]] = [anchor, at(event)];
      this.mark([Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1), Math.max(y0, y1)], this.#outlines);
    });
    canvas.addEventListener("pointerup", () => drop(true));
    canvas.addEventListener("pointercancel", () => drop(false));
    canvas.addEventListener("keydown", (event) => {
      if (!(event.key in ARROWS)) return;
      event.preventDefault();
      this.#nudge(ARROWS[event.key].map((sign) => sign * 0.01), event.shiftKey);
      onBox();
    });
  }

  show(image) {
    this.#image?.close();
    this.#image = image;
    const scale = Math.min(SHOWN / Math.max(image.width, image.height), 4);
    this.#canvas.width = Math.max(image.width * scale, 1);
    this.#canvas.height = Math.max(image.height * scale, 1);
    this.#canvas.hidden = false;
    this.mark(null);
  }

  // Outlines are polygons with corners from 0 to 1.
  mark(box, outlines = []) {
    [this.box, this.#outlines] = [box, outlines];
    const { width, height, clientWidth } = this.#canvas;
    const pen = this.#canvas.getContext("2d");
    pen.fillStyle = "#999"; // black and white text on a transparent ground both show on it
    pen.fillRect(0, 0, width, height);
    pen.drawImage(this.#image, 0, 0, width, height);
    const shapes = new Path2D();
    const [left, top, right, bottom] = box ?? [];
    for (const corners of box ? [[[left, top], [right, top], [right, bottom], [left, bottom]]] : outlines) {
      shapes.moveTo(corners[0][0] * width, corners[0][1] * height);
      for (const [x, y] of corners) shapes.lineTo(x * width, y * height);
      shapes.closePath();
    }
    for (const [colour, thickness] of [["#0008", 4], ["#4fffd0", 2]]) {
      [pen.strokeStyle, pen.lineWidth] = [colour, (thickness * width) / (clientWidth || width)];
      pen.stroke(shapes);
    }
  }

  // What the box holds, at the image's own resolution.
  cutOut() {
    const sides = [this.#image.width, this.#image.height];
    const [left, top, right, bottom] = this.box.map((edge, n) => Math.round(edge * sides[n % 2]));
    const crop = new OffscreenCanvas(Math.max(right - left, 1), Math.max(bottom - top, 1));
    crop.getContext("2d").drawImage(this.#image, -left, -top);
    return crop.convertToBlob();
  }

  #nudge(steps, resize) {
    const box = [...(this.box ?? [0.25, 0.4, 0.75, 0.6])];
    steps.forEach((step, axis) => {
      const [low, high] = [box[axis], box[axis + 2]];
      const moved = clamp(step, resize ? low + 0.01 - high : -low, 1 - high);
      [box[axis], box[axis + 2]] = [resize ? low : low + moved, high + moved];
    });
    this.mark(box);
  }
}
