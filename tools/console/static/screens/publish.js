// The guide for visitors' own phones, and the labels.

import { html, redraw } from "/shared/js/dom.js";
import { get, makeAndSave, post, saveFileOf } from "../api.js";
import { actions, attempt, bullets, button, card, counted, day, field, hint, liveRegion, mainButton, more, newTab, notice, number, page, region, select, showFailure, taskState, text, working } from "../parts.js";
import { chooseItem } from "./tags.js";

const MOST_NAMED = 12;

/** The page is at another origin, so that what it is allowed here gives it no hold on the console. */
export const previewFrame = (title, src, kind) =>
  html("iframe", { title, src, class: kind, sandbox: "allow-scripts allow-same-origin allow-popups allow-popups-to-escape-sandbox" });

export function guideStatus({ downloaded, out_of_date: isOutOfDate }) {
  if (!downloaded) return notice("info", "The guide has not been downloaded here yet.");
  return isOutOfDate
    ? notice("warn", html("b", {}, "The published guide is out of date. "), `Items or counts have changed since the edition of ${day(downloaded)}. Download it and publish it again.`)
    : notice("good", "The guide that you last downloaded is up to date.");
}

function checked(task) {
  if (task.running) return [working("Fetching the guide from your website", task.done, task.total), actions(button("Stop", () => post("tasks/check/dismiss")))];
  if (task.error) return notice("bad", task.error);
  const { verdict, faults, notes } = task;
  return [notice(faults.length ? "bad" : "good", text(html("b", {}, verdict)), faults.length > 0 && bullets(faults)), notes.map((note) => notice("info", note))];
}

const labelsMade = ({ url, labels, sheets, without_link: withoutLink }) => [
  notice("good", `${counted(labels, "label")} on ${counted(sheets, "sheet")}. Print them at 100%, and not “fit to page”.`),
  withoutLink > 0 && notice("warn", `${counted(withoutLink, "label")} without a QR code, for lack of a link. Enter the guide's address on “Set up”.`),
  actions(newTab(url, "Open the labels to print"), button("Download the labels", () => saveFileOf("labels"))),
];

const someNames = (items) =>
  items.slice(0, MOST_NAMED).map(({ name }) => name).join(", ") + (items.length > MOST_NAMED ? `, and ${number(items.length - MOST_NAMED)} more` : "");

export function publishScreen({ venue, tasks }) {
  const [status, saved, privacy, phone, labels, chosen] = [liveRegion(), liveRegion(), region(), region(), liveRegion(), region()];
  const check = liveRegion();
  const preview = () => post("guide/preview").catch((error) => showFailure(error.message));
  let { edition } = venue;
  let url = null;
  let newAsOf = null;
  let items = [];
  let newItems = [];
  if (!tasks.guide?.running) preview();

  async function tryTag() {
    const item = await chooseItem("Whose tag do you want to try?");
    if (item) phone.querySelector("iframe").src = `${url}#${item.number}`;
  }

  function choose(some) {
    items = some;
    const add = async () => {
      const item = await chooseItem("Whose label do you want?");
      if (item) choose([...items, item]);
    };
    redraw(chosen, [items, newItems], () => [
      text(items.length ? `Only for: ${someNames(items)}.` : "For all items."),
      actions(
        !items.length && newItems.length > 0 && button("Only for the new items", () => choose(newItems)),
        button(items.length ? "Add another item" : "Only for some items", add, { "data-key": "add" }),
        items.length > 0 && button("For all items", () => choose([]))),
    ]);
  }

  async function findNewItems() {
    ({ items: newItems } = await get("labels/new"));
    choose(items);
  }

  choose([]);
  const paper = select([["a4", "A4"], ["letter", "US Letter"]], "a4", () => {});
  const words = html("input", { type: "text", maxlength: 80 });
  const makeLabels = () => post("labels", { paper: paper.value, words: words.value, items: items.map(({ id }) => id) });
  const element = page("Publish", null,
    html("div", { class: "beside" },
      html("div", { class: "page" },
        card("The guide",
          text("This is the small website that opens when visitors touch a tag with their own phone."),
          status,
          actions(mainButton("Download the guide", () => makeAndSave("guide", "guide/build")),
            venue.settings.guide && button("Check the published guide", () => post("guide/check"))),
          saved, check, privacy),
        card("Labels",
          text("Each has the item's name, a mark to touch and a QR code. The tag goes behind the mark."),
          html("div", { class: "pair" }, field("Paper", paper), field("Your own words", words, "In place of “Touch here with your phone”.")),
          chosen, actions(mainButton("Make the labels", makeLabels)), labels)),
      html("section", { class: "region", "aria-label": "Preview" }, phone)));

  function draw({ tasks: { guide, check: checking, labels: made }, venue: now }) {
    if (edition !== now.edition && !guide?.running) {
      if (guide?.edition !== now.edition) preview();
      ({ edition } = now);
    }
    const where = now.settings.guide ? ["at ", html("b", {}, now.settings.guide)] : "on your website";
    url = guide?.url ?? url;
    redraw(status, guide, () => taskState(guide, "Building the guide", (task) =>
      [guideStatus(task), task.warnings.map((warning) => notice("warn", warning)), hint(task.lists)]));
    redraw(saved, guide, () => guide?.file && !guide.running && notice("info",
      text(`Look for ${guide.file} in your Downloads folder. Ask whoever looks after your website to unpack it `, where),
      text("They should first delete an earlier edition's folders data and media, or what you have withdrawn stays on the web."),
      button("Save it again", () => saveFileOf("guide"))));
    // What was found says nothing of a venue that has changed since.
    const isCurrent = checking?.edition === now.edition;
    redraw(check, [checking, isCurrent], () => isCurrent && checked(checking));
    redraw(privacy, guide?.privacy, () => guide?.privacy && more("What your web host can see", bullets(guide.privacy)));
    redraw(phone, url, () => url && [previewFrame("The guide", url, "phone"), actions(button("Try a tag", tryTag), newTab(url, "Open in a new tab"))]);
    if (!made?.running && newAsOf !== `${now.edition} ${made?.number}`) {
      newAsOf = `${now.edition} ${made?.number}`;
      attempt(findNewItems)();
    }
    redraw(labels, made, () => taskState(made, "Making the labels", labelsMade));
  }
  return { element, draw };
}
