// Which part of the drawing is in view, and how large it is.

const [SMALLEST, LARGEST, LARGEST_FIT] = [0.15, 4, 1.15];
const BORDER = 14;

export class Viewport {
  x = 0;
  y = 0;
  scale = 1;

  constructor(svg, layer) {
    Object.assign(this, { svg, layer });
  }

  get size() {
    return [this.svg.clientWidth, this.svg.clientHeight];
  }

  /** Return the point of the drawing that is under a pointer. */
  pointOf({ clientX, clientY }) {
    const { left, top } = this.svg.getBoundingClientRect();
    return this.pointAt(clientX - left, clientY - top);
  }

  pointAt(x, y) {
    return [(x - this.x) / this.scale, (y - this.y) / this.scale];
  }

  pan(across, down) {
    this.x += across;
    this.y += down;
    this.layer.setAttribute("transform", `translate(${this.x} ${this.y}) scale(${this.scale})`);
  }

  zoom(factor, [x, y] = this.pointAt(this.size[0] / 2, this.size[1] / 2)) {
    const before = this.scale;
    this.scale = Math.max(SMALLEST, Math.min(LARGEST, before * factor));
    this.pan(x * (before - this.scale), y * (before - this.scale));
  }

  fit() {
    const [{ x, y, width, height }, [across, down]] = [this.layer.getBBox(), this.size];
    if (!width || !across) return;
    this.scale = Math.max(SMALLEST, Math.min(LARGEST_FIT, (across - BORDER) / width, (down - BORDER) / height));
    this.x = this.y = 0;
    this.pan(across / 2 - (x + width / 2) * this.scale, down / 2 - (y + height / 2) * this.scale);
  }

  /** Pan just far enough to show the element. */
  reveal(element) {
    const [part, whole] = [element.getBoundingClientRect(), this.svg.getBoundingClientRect()];
    const shift = (low, high) => Math.max(0, whole[low] + 4 - part[low]) + Math.min(0, whole[high] - 4 - part[high]);
    this.pan(shift("left", "right"), shift("top", "bottom"));
  }
}
