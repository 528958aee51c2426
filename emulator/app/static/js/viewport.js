// Which part of the plan is on screen.

const PADDING = 6;
const MAX_ZOOM = 4096;

export class Viewport {
  width = 0;
  height = 0;
  zoom = 1;
  #plan;
  #turned = false;
  #fitted = 1;
  #left = 0;
  #top = 0;

  constructor(plan) {
    this.#plan = plan;
  }

  resize(width, height) {
    Object.assign(this, { width, height, zoom: 1 });
    // A wide floor plan is turned on its side on a tall screen. A map with no rooms keeps north at the top.
    this.#turned = this.#plan.rooms.length > 0 && height > width && this.#plan.width > this.#plan.height;
    const [across, down] = this.#size();
    this.#fitted = Math.min((width - 2 * PADDING) / across, (height - 2 * PADDING) / down);
    this.pan(0, 0);
  }

  /** From the plan's coordinates to pixels. */
  place(x, y) {
    const scale = this.#fitted * this.zoom;
    const [across, down] = this.#turned ? [this.#plan.height - y, x] : [x, y];
    return { x: this.#left + across * scale, y: this.#top + down * scale };
  }

  shows({ x, y }, margin = 0) {
    return x >= margin && y >= margin && x <= this.width - margin && y <= this.height - margin;
  }

  pan(dx, dy) {
    const [across, down] = this.#size().map((length) => length * this.#fitted * this.zoom);
    this.#left = keepInView(this.#left + dx, across, this.width);
    this.#top = keepInView(this.#top + dy, down, this.height);
  }

  centreOn({ x, y }) {
    this.pan(this.width / 2 - x, this.height / 2 - y);
  }

  /** The point `around` stays where it is. */
  zoomBy(factor, around = { x: this.width / 2, y: this.height / 2 }) {
    const zoom = Math.min(MAX_ZOOM, Math.max(1, this.zoom * factor));
    const growth = zoom / this.zoom - 1;
    this.zoom = zoom;
    this.pan((this.#left - around.x) * growth, (this.#top - around.y) * growth);
  }

  #size() {
    const { width, height } = this.#plan;
    return this.#turned ? [height, width] : [width, height];
  }
}

function keepInView(start, length, room) {
  if (length <= room - PADDING) return (room - length) / 2;
  return Math.min(PADDING, Math.max(room - length - PADDING, start));
}
