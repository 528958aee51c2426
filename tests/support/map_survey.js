// Measures the sandbox's map as a user meets it. A marker is `reached` if a click on its disc, or on any corner
// of its label, lands on it. It is `named` if its whole name is in view.
() => {
  const map = document.getElementById("map").getBoundingClientRect();
  const itemAt = (x, y) => document.elementFromPoint(x, y)?.closest(".marker")?.dataset.item;
  const within = (box, outer) =>
    box.left >= outer.left - 1 && box.right <= outer.right + 1 && box.top >= outer.top - 2 && box.bottom <= outer.bottom + 2;
  const markers = [...document.querySelectorAll(".marker")].map((marker) => {
    const [disc, label, text] = [marker.getBoundingClientRect(), marker.querySelector(".label"), new Range()];
    const box = label?.getBoundingClientRect();
    const points = [[disc.x + disc.width / 2, disc.y + disc.height / 2]];
    if (label) text.selectNodeContents(label);
    if (label) for (const x of [box.left + 3, box.right - 3]) points.push([x, box.top + 3], [x, box.bottom - 3]);
    return {
      item: marker.dataset.item,
      reached: within(disc, map) && points.every((point) => itemAt(...point) === marker.dataset.item),
      named: Boolean(label) && within(box, map) && within(text.getBoundingClientRect(), box),
      leading: marker.matches(".here, .recommended"),
      beyond: marker.matches(".beyond"),
    };
  });
  const controls = [...document.querySelectorAll(".marker, .marker .label, #handset")].map((one) => one.getBoundingClientRect());
  const covered = [...document.querySelectorAll("#dots path")]
    .flatMap((path) => [...path.getAttribute("d").matchAll(/M(\S+) (\S+?)h/g)])
    .map(([, x, y]) => [map.x + Number(x), map.y + Number(y)])
    .filter(([x, y]) => controls.some((box) => box.left < x && x < box.right && box.top < y && y < box.bottom));
  return [markers, covered.length];
}
