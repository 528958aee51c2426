// On a narrow screen the phone, the venue and the inside of the tag take turns, and Back goes to the last one.

import { byId, choice } from "./dom.js";

// As in page.css.
const NARROW = "(max-width: 859px)";
const SECOND_CLICK_MS = 500;
const SECOND_CLICK_PX = 16;

export const panesTakeTurns = () => matchMedia(NARROW).matches;

export const showPane = choice(byId("panes"), "pane", (pane) => {
  const isChange = panesTakeTurns() && pane !== document.body.dataset.pane;
  document.body.dataset.pane = pane;
  if (!isChange) return;
  if (history.state && history.state.pane !== pane) history.pushState({ pane }, "");
  scrollTo(0, 0);
  byId("phone-body").classList.add("arriving");
  setTimeout(() => byId("phone-body").classList.remove("arriving"), SECOND_CLICK_MS);
});

export function startPanes(first) {
  showPane(history.state?.pane ?? first);
  history.replaceState({ pane: document.body.dataset.pane }, "");
  addEventListener("popstate", ({ state }) => state && showPane(state.pane));
  ignoreSecondClicks();
}

/** The first click of a double click may put something else under the pointer. The second must not press that. */
function ignoreSecondClicks() {
  let last = { timeStamp: -Infinity };
  addEventListener("click", (event) => {
    if (!event.detail) return;
    const control = event.target.closest("button, label, li");
    const { timeStamp, clientX: x, clientY: y } = event;
    const click = { timeStamp, x, y, target: control?.dataset.item ?? control };
    const isSecond = timeStamp - last.timeStamp < SECOND_CLICK_MS && Math.hypot(x - last.x, y - last.y) < SECOND_CLICK_PX;
    if (isSecond && (click.target === null || click.target !== last.target)) {
      event.stopPropagation();
      event.preventDefault();
    } else last = click;
  }, { capture: true });
}
