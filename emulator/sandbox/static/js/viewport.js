// Which part of the plan is on screen.

const PADDING = 6;
const MAX_ZOOM = 4096;
const MOST_STRETCH = 1.7;
const OUTLYING_SHARE = 0.07;
const WORTHWHILE_ZOOM = 3;

export class Viewport {
  width = 0;
  height = 0;
  zoom = 1;
  #plan;
  #turned = false;
  #fitted = [1, 1];
  #left = 0;
  #top = 0;

  constructor(plan) {
    this.#plan = plan;
  }

  /** Keeps the zoom, and the part of the plan that is in the middle. */
  resize(width, height) {
    const middle = [(this.width / 2 - this.#left) / this.#fitted[0], (this.height / 2 - this.#top) / this.#fitted[1]];
    const wasTurned = this.#turned;
    Object.assign(this, { width, height });
    // A wide floor plan is turned on its side on a tall screen. A map with no rooms keeps north at the top.
    this.#turned = this.#plan.rooms.length > 0 && height > width && this.#plan.width > this.#plan.height;
    const [across, down] = this.#size();
    const scales = [(width - 2 * PADDING) / across, (height - 2 * PADDING) / down];
    // A floor plan is a diagram, and may stretch to fill the screen.
    const limit = Math.min(...scales) * (this.#plan.rooms.length ? MOST_STRETCH : 1);
    this.#fitted = scales.map((scale) => Math.min(scale, limit));
    if (this.#turned !== wasTurned) this.zoom = 1;
    [this.#left, this.#top] = [width / 2 - middle[0] * this.#fitted[0], height / 2 - middle[1] * this.#fitted[1]];
    this.pan(0, 0);
  }

  /** Zooms in on the bulk of the items, if a few far ones would squeeze it into one spot. */
  skipOutliers(items) {
    const placed = items.map(({ x, y }) => this.place(x, y));
    const skipped = Math.floor(items.length * OUTLYING_SHARE);
    const [[left, right], [top, bottom]] = ["x", "y"].map((axis) => {
      const sorted = placed.map((spot) => spot[axis]).sort((a, b) => a - b);
      return [sorted[skipped], sorted.at(-1 - skipped)];
    });
    const zoom = 0.85 * Math.min(this.width / (right - left), this.height / (bottom - top));
    if (!skipped || zoom < WORTHWHILE_ZOOM || zoom > MAX_ZOOM) return;
    const middle = { x: (left + right) / 2, y: (top + bottom) / 2 };
    this.zoomBy(zoom, middle);
    this.centreOn(middle);
  }

  /** From the plan's coordinates to pixels. */
  place(x, y) {
    const [scaleX, scaleY] = this.#fitted;
    const [across, down] = this.#turned ? [this.#plan.height - y, x] : [x, y];
    return { x: this.#left + across * scaleX * this.zoom, y: this.#top + down * scaleY * this.zoom };
  }

  shows({ x, y }, margin = 0) {
    return x >= margin && y >= margin && x <= this.width - margin && y <= this.height - margin;
  }

  contains({ x, y, width, height }) {
    return this.shows({ x, y }) && this.shows({ x: x + width, y: y + height });
  }

  /** Where the line from the middle to a point beyond the edge comes within `margin` of the edge. */
  edgeTowards({ x, y }, margin) {
    const [halfWidth, halfHeight] = [this.width / 2, this.height / 2];
    const [dx, dy] = [x - halfWidth, y - halfHeight];
    const share = Math.min((halfWidth - margin) / Math.abs(dx), (halfHeight - margin) / Math.abs(dy));
    return { x: halfWidth + dx * share, y: halfHeight + dy * share };
  }

  pan(dx, dy) {
    const [across, down] = this.#size().map((length, axis) => length * this.#fitted[axis] * this.zoom);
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
