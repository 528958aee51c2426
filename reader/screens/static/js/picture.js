// An item's picture with its credit. The large file is fetched only when the visitor enlarges it.

import { showDialog } from "./dialogs.js";
import { html, redraw } from "./dom.js";
import { icon } from "./icons.js";

/** @import { Screens } from "./screens.js" */
/** @typedef {{number: number, name: string, picture: string}} Card */
/** @typedef {{alt?: string, credit?: string, languages?: Record<string, string>}} Story */

/** @param {Story} story */
export const creditLine = ({ credit, languages }) => html("bdi", { lang: languages?.credit }, credit);

/**
 * Keeps the picture's place. `fill` takes the story, so that the picture is never shown without its credit.
 * @param {Screens} app
 * @param {Card} card
 */
export function itemPicture(app, card) {
  const [frame, caption] = [html("div", { class: "picture" }), html("figcaption", { class: "credit" })];
  const element = html("figure", {}, frame, caption);
  const hide = () => (element.hidden = true);

  /** @param {Story} story */
  async function fill(story) {
    redraw(caption, story.credit, () => creditLine(story));
    const src = await app.source.picture(card).catch(() => null);
    if (!src) return hide();
    const enlarge = () => openLarge(app, card, story, src);
    redraw(frame, card.picture, () => {
      element.hidden = false;
      return [
        html("img", { src, alt: story.alt ?? "", lang: story.languages?.alt, draggable: "false", onclick: enlarge, onerror: hide }),
        html("button", { class: "round", "aria-label": app.say("item.enlarge"), onclick: enlarge }, icon("zoom")),
      ];
    });
  }
  return { element, fill, hide };
}

/**
 * @param {Screens} app
 * @param {Card} card
 * @param {Story} story
 * @param {string} src The picture that is on the phone. It stands in until the large one is there.
 */
function openLarge(app, card, story, src) {
  const image = html("img", { src, alt: story.alt ?? card.name, draggable: "false", onclick: zoom });
  const pane = html("div", { class: "large-picture", dir: "ltr", tabindex: 0, role: "group", "aria-label": card.name }, image);
  const large = html("img", { src: app.source.url(card.picture), onload: () => (image.src = large.src) });

  /** @param {MouseEvent} event */
  function zoom({ offsetX, offsetY }) {
    const [x, y] = [offsetX / image.clientWidth, offsetY / image.clientHeight];
    pane.classList.toggle("zoomed");
    pane.scrollTo(x * pane.scrollWidth - pane.clientWidth / 2, y * pane.scrollHeight - pane.clientHeight / 2);
  }
  showDialog({ id: "enlarged", "aria-label": card.name }, (/** @type {() => void} */ close) => [
    html("button", { class: "round", "aria-label": app.say("dialog.close"), onclick: close }, icon("close")),
    pane,
    html("p", { class: "credit" }, creditLine(story)),
  ]);
}
