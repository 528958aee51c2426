// Joins the visitor's screens to the app, which keeps the visit and ranks.

import { screenKeyboard } from "/screens/js/keyboard.js";
import { startScreens } from "/screens/js/screens.js";
import { Feed } from "./api.js";

const SHOWN_VISIT = "tagtrail-shown-visit";

/**
 * `extra` holds further options for the screens. Gives the screens, the Feed of their state, and `act`,
 * which sends an action after those before it and gives the answer, or null if it failed.
 */
export async function startPhone(api, pollMs, extra = {}) {
  const setup = await api.getAtLast("setup");
  const feed = new Feed(api, "screen");
  let queue = Promise.resolve();
  let ownEndings = 0;

  async function act(path, body) {
    const answer = await (queue = queue.then(() => api.post(path, body)));
    if (answer) feed.offer(answer.screen);
    else screens.notify("notice.failed");
    return answer;
  }

  async function end(path, afterwards) {
    ownEndings += 1;
    const answer = await act(path);
    if (answer) await afterwards?.(answer);
    ownEndings -= 1;
    return answer;
  }

  /** A browser that is forgotten may become a new visitor. That screen comes now, or it would clear the notice. */
  async function afterForgetting({ outcome }) {
    if (!extra.onforgotten) return;
    extra.onforgotten(outcome);
    await feed.refresh();
  }

  const screens = await startScreens({
    ...extra,
    content: "/content/",
    keyboard: screenKeyboard,
    settings: [...setup.settings, ...(extra.settings ?? [])],
    idleSeconds: setup.idle_s,
    actions: {
      ...extra.actions,
      newVisit: async () => Boolean(await end("new-visit")),
      async forget() {
        const answer = await end("forget", afterForgetting);
        return answer ? `notice.${answer.outcome}` : false;
      },
      choose: (changes) => act("choose", changes),
      listFor: async (number) => (await api.get(`list/${number}`))?.next ?? null,
      rate: (number, stars) => act("rate", { number, stars }),
      dismiss: () => act("dismiss"),
      used: () => api.post("used"),
    },
  });

  feed.listen(async (screen, previous) => {
    if (feed.isDown) return screens.show({ trouble: "app" });
    const hadStops = swapShownVisit(screen);
    const ended = previous ? previous.visit_id !== screen.visit_id : hadStops;
    if (ended) screens.reset();
    const shown = screens.show(screen);
    if (ended && !ownEndings) shown.then(() => tellOfEnding(screens, screen.for_staff, hadStops));
    // Not queued behind `act`, so that a slow repository never holds up the next tap.
    if (screen.prediction === "due" && screen.status !== "writing") feed.offer((await api.post("predict"))?.screen);
  });
  await feed.follow(pollMs);
  return { screens, feed, act };
}

/** `forStaff` is null unless the staff tag ended the visit. An empty visit that times out needs no notice. */
function tellOfEnding(screens, forStaff, hadStops) {
  if (forStaff) screens.notify("notice.plain", { text: forStaff });
  else if (hadStops || forStaff !== null) screens.notify("notice.visit_ended");
}

let shownVisit = null;

/** Whether another visit with stops was on show before this one. The tab remembers that over a reload. */
function swapShownVisit({ visit_id: id, visit }) {
  let before = shownVisit;
  shownVisit = visit.length ? id : "";
  try {
    before ??= sessionStorage.getItem(SHOWN_VISIT);
    sessionStorage.setItem(SHOWN_VISIT, shownVisit);
  } catch {
    // Storage is blocked.
  }
  return Boolean(before) && before !== id;
}
