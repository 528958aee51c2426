// Rectangles on the map, and a quick way to find those that overlap another.

const CELL = 48;

export const box = (x, y, width, height) => ({ x, y, width, height });
export const around = ({ x, y }, radius) => box(x - radius, y - radius, 2 * radius, 2 * radius);
export const grown = ({ x, y, width, height }, by) => box(x - by, y - by, width + 2 * by, height + 2 * by);

const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

function* cellsOf({ x, y, width, height }) {
  for (let column = Math.floor(x / CELL); column * CELL <= x + width; column++) {
    for (let row = Math.floor(y / CELL); row * CELL <= y + height; row++) yield column * 1000 + row;
  }
}

export class Boxes {
  #cells = new Map();

  constructor(boxes = []) {
    for (const one of boxes) this.add(one);
  }

  add(one) {
    for (const cell of cellsOf(one)) this.#cells.get(cell)?.push(one) ?? this.#cells.set(cell, [one]);
  }

  overlaps(one) {
    for (const cell of cellsOf(one)) if (this.#cells.get(cell)?.some((other) => overlap(one, other))) return true;
    return false;
  }

  count(one) {
    return new Set([...cellsOf(one)].flatMap((cell) => this.#cells.get(cell)?.filter((other) => overlap(one, other)) ?? [])).size;
  }
}
