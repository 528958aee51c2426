// The guide for visitors' own phones, and the labels.

import { html, redraw } from "/shared/js/dom.js";
import { makeAndSave, post, saveFileOf } from "../api.js";
import { actions, bullets, button, card, counted, day, field, hint, liveRegion, mainButton, more, newTab, notice, page, region, select, showFailure, taskState, text } from "../parts.js";
import { chooseItem } from "./tags.js";

/** The page is at another origin, so that what it is allowed here gives it no hold on the console. */
export const previewFrame = (title, src, kind) =>
  html("iframe", { title, src, class: kind, sandbox: "allow-scripts allow-same-origin allow-popups allow-popups-to-escape-sandbox" });

export function guideStatus({ downloaded, out_of_date: isOutOfDate }) {
  if (!downloaded) return notice("info", "The guide has not been downloaded here yet.");
  return isOutOfDate
    ? notice("warn", html("b", {}, "The published guide is out of date. "), `Items or counts have changed since the edition of ${day(downloaded)}. Download it and publish it again.`)
    : notice("good", "The guide that you last downloaded is up to date.");
}

const labelsMade = ({ url, labels, sheets, without_link: withoutLink }) => [
  notice("good", `${counted(labels, "label")} on ${counted(sheets, "sheet")}. Print them at 100%, and not “fit to page”.`),
  withoutLink > 0 && notice("warn", `${counted(withoutLink, "label")} without a QR code, for lack of a link. Enter the guide's address on “Set up”.`),
  actions(newTab(url, "Open the labels to print"), button("Download the labels", () => saveFileOf("labels"))),
];

export function publishScreen({ venue, tasks }) {
  const [status, saved, privacy, phone, labels, chosen] = [liveRegion(), liveRegion(), region(), region(), liveRegion(), region()];
  const preview = () => post("guide/preview").catch((error) => showFailure(error.message));
  let { edition } = venue;
  let url = null;
  let items = [];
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
    redraw(chosen, items, () => [
      text(items.length ? `Only for: ${items.map(({ name }) => name).join(", ")}.` : "For all items."),
      actions(button(items.length ? "Add another item" : "Only for some items", add, { "data-key": "add" }), items.length > 0 && button("For all items", () => choose([]))),
    ]);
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
          actions(mainButton("Download the guide", () => makeAndSave("guide", "guide/build"))),
          saved, privacy),
        card("Labels",
          text("Each has the item's name, a mark to touch and a QR code. The tag goes behind the mark."),
          html("div", { class: "pair" }, field("Paper", paper), field("Your own words", words, "In place of “Touch here with your phone”.")),
          chosen, actions(mainButton("Make the labels", makeLabels)), labels)),
      html("section", { class: "region", "aria-label": "Preview" }, phone)));

  function draw({ tasks: { guide, labels: made }, venue: now }) {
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
      button("Save it again", () => saveFileOf("guide"))));
    redraw(privacy, guide?.privacy, () => guide?.privacy && more("What your web host can see", bullets(guide.privacy)));
    redraw(phone, url, () => url && [previewFrame("The guide", url, "phone"), actions(button("Try a tag", tryTag), newTab(url, "Open in a new tab"))]);
    redraw(labels, made, () => taskState(made, "Making the labels", labelsMade));
  }
  return { element, draw };
}
