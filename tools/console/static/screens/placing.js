// Putting an item on its floor's plan, by pointer or by arrow keys.

import { html, redraw } from "/shared/js/dom.js";
import { get } from "../api.js";
import { actions, attempt, button, dialog, field, mainButton, notice, number, pictureUrl, region } from "../parts.js";

const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const STEP = 0.01;
const share = (value) => Math.round(Math.min(1, Math.max(0, value)) * 1000) / 1000;

const otherPin = ({ place: [x, y], name, others }) =>
  html("span", { class: "pin", title: others ? `${name}, and ${number(others)} more` : name, style: { left: `${x * 100}%`, top: `${y * 100}%` } });

export function placeItem(item, { floors, plans }, save) {
  let { place } = item;
  const area = region();
  const position = html("p", { class: "hint", role: "status" });
  const marker = html("span", { class: "marker" });
  const pins = html("span", { "aria-hidden": "true" });
  const floor = html("input", { type: "text", value: item.floor, list: "floors" });
  const known = html("datalist", { id: "floors" }, [...new Set([...floors, ...Object.keys(plans)])].filter(Boolean).map((value) => html("option", { value })));

  function move(to) {
    place = to?.map(share) ?? null;
    marker.hidden = !place;
    if (place) Object.assign(marker.style, { left: `${place[0] * 100}%`, top: `${place[1] * 100}%` });
    const where = place ? `${Math.round(place[0] * 100)}% across, ${Math.round(place[1] * 100)}% down.` : "Not on the plan.";
    position.textContent = `${where} Click where it stands, or use the arrow keys on the plan. Grey pins are the other items.`;
  }

  function onclick({ currentTarget, clientX, clientY }) {
    const { left, top, width, height } = currentTarget.getBoundingClientRect();
    move([(clientX - left) / width, (clientY - top) / height]);
  }

  function onkeydown(event) {
    if (!STEPS[event.key]) return;
    event.preventDefault();
    move((place ?? [0.5, 0.5]).map((value, axis) => value + STEPS[event.key][axis] * STEP * (event.shiftKey ? 10 : 1)));
  }

  async function showPlan() {
    const name = floor.value.trim();
    move(name === item.floor ? item.place : null);
    redraw(area, name, () => Object.hasOwn(plans, name)
      ? [html("div", { class: "plan", role: "application", tabindex: 0, "aria-label": "Floor plan", onclick, onkeydown },
          html("img", { alt: "", src: pictureUrl(plans[name]), draggable: "false" }), pins, marker), position]
      : notice("info", "This floor has no plan yet. Add one on the page “Set up”."));
    pins.replaceChildren();
    const found = await get("items/pins", { floor: name, without: item.id });
    if (name === floor.value.trim()) pins.replaceChildren(...found.pins.map(otherPin));
  }

  floor.addEventListener("input", attempt(showPlan));
  attempt(showPlan)();
  return dialog(item.name, (close) => {
    const finish = async (changed) => {
      await save(changed);
      close();
    };
    return [
      field("Floor", floor, "Leave it empty if the venue has only one."), known, area,
      actions(button("Cancel", close), item.place && button("Take it off the plan", () => finish({ unplace: true })),
        mainButton("Save the place", () => finish({ floor: floor.value, place }))),
    ];
  });
}
