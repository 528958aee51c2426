// The pointer and the keys on the map.

import { byId } from "./dom.js";
import { ARROWS, itemTowards } from "./map-arrows.js";

const CLICK_REACH = 16;
const DROP_REACH = 40;
const DRAG_START = 5;
const CROWDED_ZOOM = 4;

/** `tap` gets the item that was chosen. */
export function listenToMap(map, tap) {
  listenForZoom(map);
  listenForPointer(map, tap);
  listenForKeys(map);
}

function pointOf(map, { clientX, clientY }) {
  const { left, top } = map.element.getBoundingClientRect();
  return { x: clientX - left, y: clientY - top };
}

/** The item whose button or label is under the pointer, or else the nearest. */
function itemAt(map, event, reach) {
  const under = document.elementsFromPoint(event.clientX, event.clientY).find((element) => element.closest(".marker"));
  return map.find(under?.closest(".marker").dataset.item) ?? map.nearest(pointOf(map, event), reach);
}

/** Names an item that may have no label. */
function showTip(map, item) {
  const tip = byId("tip");
  tip.hidden = !item;
  map.element.classList.toggle("pointing", Boolean(item));
  if (!item) return;
  tip.textContent = item.title;
  const { x, y } = map.spotOf(item);
  const left = Math.max(0, Math.min(map.view.width - tip.offsetWidth, x - tip.offsetWidth / 2));
  tip.style.translate = `${left}px ${y > tip.offsetHeight + 14 ? y - tip.offsetHeight - 14 : y + 14}px`;
}

function listenForZoom(map) {
  for (const [id, factor] of Object.entries({ "zoom-in": 2, "zoom-out": 1 / 2, "zoom-fit": 0 })) {
    byId(id).addEventListener("click", () => map.zoomBy(factor));
  }
  map.element.addEventListener("wheel", (event) => {
    // A pinch arrives with Ctrl. A plain wheel scrolls the page.
    if (!event.ctrlKey) return;
    event.preventDefault();
    map.zoomBy(2 ** Math.max(-0.5, Math.min(0.5, -event.deltaY / 100)), pointOf(map, event));
  }, { passive: false });
}

function listenForPointer(map, tap) {
  const [element, handset] = [map.element, byId("handset")];
  let press = null;
  let pressedItem;
  let dragged = false;
  element.addEventListener("pointerdown", (event) => {
    press = event.button === 0 ? { at: pointOf(map, event), onHandset: handset.contains(event.target) } : null;
    // Noted now, because the map may be drawn afresh before the click arrives.
    pressedItem = itemAt(map, event, CLICK_REACH);
    dragged = false;
  });
  element.addEventListener("pointermove", (event) => {
    const at = pointOf(map, event);
    if (!event.buttons) press = null;
    if (!press) {
      const isNamed = event.target.closest(".marker:has(.label), #handset");
      return showTip(map, isNamed ? null : itemAt(map, event, CLICK_REACH));
    }
    const canDrag = press.onHandset || map.view.zoom > 1;
    if (!canDrag || (!dragged && Math.hypot(at.x - press.at.x, at.y - press.at.y) < DRAG_START)) return;
    dragged = true;
    element.setPointerCapture(event.pointerId);
    showTip(map, press.onHandset ? itemAt(map, event, DROP_REACH) : null);
    if (press.onHandset) {
      handset.style.translate = `${at.x - handset.offsetWidth / 2}px ${at.y - handset.offsetHeight / 2}px`;
    } else {
      map.view.pan(at.x - press.at.x, at.y - press.at.y);
      press.at = at;
      map.drawAll();
    }
  });
  const release = (event) => {
    const carried = press?.onHandset && dragged;
    press = null;
    showTip(map, null);
    if (!carried) return;
    const item = event.type === "pointerup" && itemAt(map, event, DROP_REACH);
    map.drawMarkers();
    if (item) tap(item);
  };
  element.addEventListener("pointerup", release);
  element.addEventListener("pointercancel", release);
  element.addEventListener("pointerleave", () => showTip(map, null));
  element.addEventListener("click", (event) => {
    if ((dragged && event.detail) || handset.contains(event.target)) return;
    const byPointer = event.detail > 0;
    const item = byPointer ? pressedItem : map.find(event.target.closest(".marker")?.dataset.item);
    if (item && map.isCrowded(item)) map.zoomBy(CROWDED_ZOOM, pointOf(map, event));
    // A double click is one tap.
    else if (item && event.detail < 2) tap(item);
  });
}

function listenForKeys(map) {
  const focusCursor = () => byId("markers").querySelector("[data-key]").focus({ preventScroll: true });
  map.element.addEventListener("keydown", (event) => {
    const current = map.find(event.target.dataset.item);
    if (!(event.key in ARROWS) || !current) return;
    event.preventDefault();
    map.moveCursorTo(itemTowards(map.items, current, event.key));
    focusCursor();
  });
  map.element.addEventListener("focusin", ({ target }) =>
    showTip(map, target.matches(":focus-visible:not(:has(.label))") ? map.find(target.dataset.item) : null));
  map.element.addEventListener("focusout", () => showTip(map, null));
}
