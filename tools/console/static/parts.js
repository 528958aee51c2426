// What every screen is built from.

import { isBareName } from "/shared/js/catalogue.js";
import { html } from "/shared/js/dom.js";
import { icon } from "/shared/js/icons.js";
import { catchUp, download, live, post } from "./api.js";

export const number = (value) => value.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
/** A bare date is given a time, or it would be midnight in Greenwich, and so the day before in America. */
export const day = (moment) => new Date(moment.length === 10 ? `${moment}T12:00` : moment).toLocaleDateString("en-GB", { dateStyle: "long" });
export const floorName = (floor) => (isBareName(floor) ? `Floor ${floor}` : floor || "Items with no floor");
export const pictureUrl = (name) => live.state.pictures + name;

export function go(screen) {
  location.hash = `#/${screen}`;
}

/** Starts a job and opens its screen. A screen fills its form once, so it must not open on a state from before the job. */
export async function startAndGo(screen, path, body) {
  await post(path, body);
  await catchUp();
  go(screen);
}

/** Inside the dialog, if one is open, since that covers the page. No message takes it away. */
export function showFailure(message) {
  const place = document.querySelector("dialog[open] .failure") ?? document.getElementById("failure");
  const close = place.id && html("button", { onclick: () => showFailure() }, "Dismiss");
  place.replaceChildren(...(message ? [notice("bad", html("p", {}, message), close)] : []));
}

/** An event handler that shows what went wrong. */
export const attempt = (action) => async (event) => {
  showFailure();
  try {
    await action(event);
  } catch (error) {
    showFailure(error.message);
  }
};

/** It ignores a second press while the first is being carried out. */
export function button(words, action, attributes = {}) {
  const element = html("button", { type: "button", "data-key": words, ...attributes }, words);
  element.addEventListener("click", async (event) => {
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    await attempt(action)(event);
    element.ariaBusy = null;
  });
  return element;
}

export const mainButton = (words, action, attributes = {}) => button(words, action, { class: "main", ...attributes });
export const linkTo = (screen, words) => html("a", { class: "button", href: `#/${screen}`, "data-key": words }, words);
export const newTab = (url, words) =>
  html("a", { class: "button", href: url, target: "_blank", rel: "noopener noreferrer" }, words);
export const actions = (...children) => html("div", { class: "actions" }, children);
export const text = (...children) => html("p", {}, children);
export const hint = (...children) => html("p", { class: "hint" }, children);
export const region = () => html("div", { class: "region" });
export const liveRegion = () => html("div", { class: "region", role: "status" });
export const card = (title, ...children) => html("section", { class: "card" }, html("h2", {}, title), children);
export const more = (title, ...children) => html("details", {}, html("summary", {}, title), html("div", { class: "region" }, children));
export const bullets = (lines) => html("ul", { class: "bullets" }, lines.map((line) => html("li", {}, line)));

export const page = (title, lead, ...children) =>
  html("div", { class: "page" }, html("h1", { tabindex: -1 }, title), lead && html("p", { class: "lead" }, lead), children);

const NOTICE_ICONS = { good: "check", bad: "warning", warn: "warning", info: "info" };
export const notice = (kind, ...children) =>
  html("div", { class: `notice ${kind}` }, icon(NOTICE_ICONS[kind]), html("div", {}, children));

export const working = (words, done = 0, total = 0) =>
  html("div", { class: "working" }, text(words), html("progress", { "aria-label": words, max: total || null, value: total ? done : null }));

/** A task that is under way or has failed, and otherwise what `ended` makes of it. */
export function taskState(task, words, ended) {
  if (!task) return null;
  if (task.running) return working(words);
  return task.error ? notice("bad", task.error) : ended(task);
}

let fields = 0;

export function field(label, control, help) {
  control.id = `field-${++fields}`;
  if (help) control.setAttribute("aria-describedby", `${control.id}-help`);
  const below = help && html("p", { class: "hint", id: `${control.id}-help` }, help);
  return html("div", { class: "field" }, html("label", { for: control.id }, label), control, below);
}

/** `options` are pairs of a value and its words. */
export function select(options, chosen, change, attributes = {}) {
  const onchange = attempt((event) => change(event.target.value));
  const choices = options.map(([value, words]) => html("option", { value, selected: `${value}` === `${chosen}` }, words));
  return html("select", { onchange, ...attributes }, choices);
}

export function checkbox(words, checked, change) {
  const onchange = attempt((event) => change(event.target.checked));
  return html("label", { class: "check" }, html("input", { type: "checkbox", checked, onchange, "data-key": words }), words);
}

export const thumbnail = ({ picture }) =>
  picture
    ? html("img", { class: "thumbnail", alt: "", loading: "lazy", src: pictureUrl(picture.replace(/\.webp$/, ".small.webp")) })
    : html("span", { class: "thumbnail" });

export function itemRow(item, detail, ...children) {
  const facts = [item.id, item.room, detail].filter(Boolean).map((fact, at) => [at > 0 && " · ", html("bdi", {}, fact)]);
  const words = html("div", { class: "words" }, html("b", {}, html("bdi", {}, item.name)), hint(facts));
  return html("li", { "data-item": item.id }, thumbnail(item), words, children);
}

export const rows = (children) => html("ul", { class: "rows" }, children);
export const andMore = (count, shown) => count > shown && hint(`And ${number(count - shown)} more.`);

/** `content` is given the function that closes it. The promise gives what that was called with. */
export function dialog(title, content) {
  return new Promise((resolve) => {
    const element = html("dialog", { "aria-label": title });
    const close = (result) => {
      resolve(result);
      element.close();
    };
    element.addEventListener("close", () => {
      resolve(null);
      element.remove();
    });
    element.append(html("div", { class: "region" }, html("h2", {}, html("bdi", {}, title)), html("div", { class: "failure", role: "alert" }), content(close)));
    document.body.append(element);
    element.showModal();
  });
}

export const confirmed = (title, words, yes) =>
  dialog(title, (close) => [text(words), actions(button("Cancel", () => close(false)), mainButton(yes, () => close(true)))]);

/** Whether staff agree to lose what they began on “Set up”, if anything. */
export const mayDropDraft = async () =>
  !live.state.setup.has_draft ||
  confirmed("Discard what you began?", "Files and changes on “Set up” have not been saved, and would be forgotten.", "Discard them");

/** The start of the names under which a venue's files are saved. */
export const fileStem = () => live.state.venue.folder.split(/[\\/]/).pop();

export const keyCard = () =>
  card(
    "The key",
    text("The key lets this computer change your tags. If it is lost, they can never be changed again."),
    hint("Save a copy, and move it from your Downloads folder to a USB stick that you keep somewhere safe."),
    actions(button("Save a copy of the key", () => download("key", `${fileStem()}.key`))),
  );
