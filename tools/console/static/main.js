// Follows the server's state, and draws the frame and the screen that the address names.

import { html, redraw } from "/shared/js/dom.js";
import { icon } from "/shared/js/icons.js";
import { enter, get, live, post, receiveState, saveFileOf } from "./api.js";
import { attempt, button, confirmed, go, linkTo, mayDropDraft, page, showFailure } from "./parts.js";
import { dateQuestion } from "./screens/dates.js";
import { devicesScreen } from "./screens/devices.js";
import { itemsScreen } from "./screens/items.js";
import { learnScreen } from "./screens/learn.js";
import { overviewScreen } from "./screens/overview.js";
import { publishScreen } from "./screens/publish.js";
import { reportScreen } from "./screens/report.js";
import { roundScreen } from "./screens/round.js";
import { setupScreen } from "./screens/setup.js";
import { tagsScreen } from "./screens/tags.js";
import { welcomeScreen } from "./screens/welcome.js";
import { play } from "./sound.js";

const MENU = { overview: "Overview", setup: "Set up", items: "Items", tags: "Tags", devices: "Devices", learn: "Learn", publish: "Publish", report: "Report" };
/** Each is given the state and the server's fixed facts, and gives its `element`, and perhaps `draw` and `leave`. */
const SCREENS = {
  welcome: welcomeScreen,
  overview: overviewScreen,
  setup: setupScreen,
  items: itemsScreen,
  tags: tagsScreen,
  round: roundScreen,
  devices: devicesScreen,
  learn: learnScreen,
  publish: publishScreen,
  report: reportScreen,
};
const PAUSE_MS = 60;
const RETRY_MS = 1000;
const MOST_FAILURES = 3;

const [side, kind, question, main] = ["side", "kind", "question", "screen"].map((id) => document.getElementById(id));
let facts = null;
let shown = null;
let isClosed = false;

function screenName({ venue, new_folder: newFolder }) {
  const asked = location.hash.slice("#/".length);
  if (!venue) return asked === "setup" || newFolder ? "setup" : "welcome";
  return Object.hasOwn(SCREENS, asked) && asked !== "welcome" ? asked : "overview";
}

function draw() {
  const { state } = live;
  if (!state || isClosed) return;
  const name = screenName(state);
  const hasJobElsewhere = Boolean(state.tasks.tags?.running) && name !== "round";
  redraw(side, [state.venue?.name, name], () => sideBar(state.venue, name));
  redraw(kind, [state.rehearsal, hasJobElsewhere], () => kindBar(state.rehearsal, hasJobElsewhere));
  const [area, asking] = Object.entries(state.tasks).find(([, task]) => task.question) ?? [];
  redraw(question, asking?.number, () => asking && dateQuestion(area, asking.question));
  document.body.classList.toggle("rehearsal", state.rehearsal);
  const key = `${name} ${state.opening} ${Boolean(state.venue)}`;
  if (shown?.key !== key) {
    const hasMoved = shown && shown.name !== name;
    if (hasMoved) shown.leave?.();
    if (name === "setup") history.replaceState(null, "", "#/setup");
    for (const open of document.querySelectorAll("dialog")) open.close();
    shown = { key, name, ...SCREENS[name](state, facts) };
    main.replaceChildren(shown.element);
    document.title = `${main.querySelector("h1").textContent} · ${state.venue?.name ?? "tagtrail"}`;
    if (hasMoved) {
      showFailure();
      main.querySelector("h1").focus();
      scrollTo(0, 0);
    }
  }
  shown.draw?.(state);
}

function sideBar(venue, current) {
  const here = current === "round" ? "tags" : current;
  const links = Object.entries(MENU).map(([name, words]) =>
    html("li", {}, html("a", { href: `#/${name}`, "aria-current": name === here && "page", "data-key": name }, words)));
  const leave = async () => {
    if (!(await mayDropDraft())) return;
    await post("open", { folder: null });
    go("");
  };
  return [
    html("p", { class: "brand" }, icon("waves"), "tagtrail"),
    venue && [html("p", { class: "venue" }, html("bdi", {}, venue.name)), html("nav", { "aria-label": "Pages" }, html("ul", {}, links))],
    html("div", { class: "leave" }, venue && button("Another venue", leave), button("Close the console", close)),
  ];
}

function kindBar(rehearsal, hasJobElsewhere) {
  const words = rehearsal
    ? [html("b", {}, "Rehearsal. "), "The tags are emulated. All else that you change is real."]
    : [html("b", {}, "Real tags. "), "Jobs use the reader on this computer."];
  const change = () => post("rehearsal", { rehearsal: !rehearsal });
  return [
    html("p", {}, words),
    hasJobElsewhere && linkTo("round", "Back to the job at the reader"),
    button(rehearsal ? "Switch to real tags" : "Switch to a rehearsal", change, { "data-key": "kind" }),
  ];
}

async function close() {
  if (!(await confirmed("Close the console?", "A job at the reader stops after the tag at hand. Files that you dropped and did not save are forgotten.", "Close"))) return;
  await post("close");
  end("The console is closed", "You can close this tab. To go on working, start the console again.");
}

function end(title, words) {
  isClosed = true;
  for (const open of document.querySelectorAll("dialog")) open.close();
  side.replaceChildren(html("p", { class: "brand" }, icon("waves"), "tagtrail"));
  kind.hidden = question.hidden = true;
  main.replaceChildren(page(title, words));
}

/** A sound for each tag, and files that were waited for, whichever screen is open. */
function react(before, { tasks }) {
  const [last, now] = [before?.tasks.tags, tasks.tags];
  if (before && now) {
    const earlier = last?.number === now.number ? last : {};
    const news = (now.log ?? []).filter(({ turn }) => turn > (earlier.log?.[0]?.turn ?? 0));
    const hasFailed = news.some(({ failed }) => failed) || (now.error && !earlier.error);
    const isAllAtOnce = before.rehearsal && now.running && !now.next;
    if (hasFailed || (news.length && !isAllAtOnce)) play(hasFailed ? "failed" : "done");
  }
  for (const [area, number] of live.wantedFiles) {
    const task = tasks[area];
    if (task?.number !== number || task.running) continue;
    live.wantedFiles.delete(area);
    if (task.file) attempt(() => saveFileOf(area))();
  }
}

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function follow() {
  for (let failures = 0; !isClosed; ) {
    try {
      facts ??= await get("setup");
      const before = live.state;
      await receiveState();
      failures = 0;
      react(before, live.state);
    } catch (error) {
      if (error.status === 401) end("This address is not the whole one", "The console has a new address each time that it starts. Start it again, or use the whole address that its window shows.");
      else if (++failures >= MOST_FAILURES) end("The console is closed", "What was saved is safe. To go on working, start the console again.");
      else await pause(RETRY_MS);
    }
    draw();
    document.body.dataset.ready = "";
    await pause(PAUSE_MS);
  }
}

window.addEventListener("hashchange", () => (/^#[^/]/.test(location.hash) || isClosed ? location.reload() : draw()));
await enter();
follow();
