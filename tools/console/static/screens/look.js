// The venue's logo, colour and welcome text, beside the guide as it would be with them.

import { html, redraw } from "/shared/js/dom.js";
import { post } from "../api.js";
import { chooser } from "../dropping.js";
import { languageName, languageOptions } from "../languages.js";
import { actions, attempt, button, card, field, hint, liveRegion, pictureUrl, region, select, taskState } from "../parts.js";
import { previewFrame } from "./publish.js";

const FIRST_COLOUR = "#9b3320";

/**
 * @typedef {{language: string, text: string, link: string}} Welcome
 * @typedef {{colour: string, welcome: Welcome[]}} Look
 * @typedef {{path: string, file: File}} GivenFile
 * @typedef {object} Form
 * @property {{welcome: Record<string, string>, welcome_links: Record<string, string>}} choices What staff have typed, by language.
 * @property {(changed?: {colour: string}) => void} type Takes changed settings, and previews once staff pause.
 * @property {(given: GivenFile[] | null) => Promise<void>} setLogo
 */

/** @param {string} first @param {Form} form */
function colourField(first, form) {
  const picker = html("input", { type: "color", value: first || FIRST_COLOUR, "aria-label": "Pick the colour" });
  const code = html("input", { type: "text", value: first, placeholder: FIRST_COLOUR, spellcheck: "false" });
  picker.addEventListener("input", () => form.type({ colour: (code.value = picker.value) }));
  code.addEventListener("input", () => {
    if (/^#[\da-f]{6}$/i.test(code.value)) picker.value = code.value;
    form.type({ colour: code.value });
  });
  return html("div", { class: "colour" }, picker, field("Colour", code, "Readable light and dark screens follow from it."));
}

/** A saved text has control characters round its emphasis, where staff typed stars. @param {string} text */
const asTyped = (text) => text.replaceAll("\x02", "**").replaceAll("\x01", "*");

/** @param {Welcome[]} saved @param {Form} form */
function welcomeFields(saved, { choices, type }) {
  const words = html("textarea", { rows: 4, dir: "auto" });
  const link = html("input", { type: "text", inputmode: "url", spellcheck: "false" });
  const others = region();
  const allTexts = () => ({ ...Object.fromEntries(saved.map(({ language, text }) => [language, asTyped(text)])), ...choices.welcome });
  let shown = "";

  /** @param {string} code */
  function show(code) {
    const texts = allTexts();
    shown = code;
    words.value = texts[code] ?? "";
    link.value = choices.welcome_links[code] ?? saved.find(({ language }) => language === code)?.link ?? "";
    const names = Object.keys(texts).filter((other) => other !== code && texts[other]).map((other) => (other ? languageName(other) : "the main language"));
    redraw(others, names, () => names.length > 0 && hint(`There is a welcome in ${names.join(", ")}.`));
  }

  for (const [control, typed] of [[words, choices.welcome], [link, choices.welcome_links]]) {
    control.addEventListener("input", () => {
      typed[shown] = control.value;
      type();
    });
  }
  show("");
  const languages = [["", "The main language"], ...languageOptions(...Object.keys(allTexts()).filter(Boolean))];
  return [
    field("Welcome text", words, "What visitors read first. Leave an empty line between paragraphs."),
    html("div", { class: "pair" }, field("The welcome's link", link), field("The welcome's language", select(languages, "", show))),
    others,
  ];
}

/** @param {Look} first @param {Form} form */
export function lookCard(first, form) {
  const [logo, status, phone] = [region(), liveRegion(), region()];
  const fields = html("div", { class: "region" }, logo, colourField(first.colour, form), welcomeFields(first.welcome, form));
  const layout = html("div", { class: "region" }, fields, html("div", { class: "region" }, status, phone));
  let isWanted = false;
  /** The preview of changes for which the guide was last asked. */
  let askedFor = -1;
  let place = "#now";

  /** @param {string} picture */
  const logoChoice = (picture) =>
    html("div", { class: "actions logo" },
      picture && html("img", { alt: "The logo", src: pictureUrl(picture) }),
      chooser("Choose a logo", { accept: "image/*,.pdf" }, form.setLogo),
      picture && button("Remove the logo", () => form.setLogo(null)));

  /** @param {{url: string, example: number}} draft */
  function guide({ url, example }) {
    const frame = previewFrame("The guide with these changes", url + place, "phone");
    /** @param {string} hash */
    const show = (hash) => () => (frame.src = url + (place = hash));
    return [frame, actions(button("The welcome", show("#now")), button("An item", show(`#item/${example}`)))];
  }

  /**
   * @param {string} picture The logo's.
   * @param {number | null} preview The number of the changes on show, 0 for none, or null while they can't be shown.
   * @param {any} task The one that builds the guide.
   */
  function draw(picture, preview, task) {
    redraw(logo, picture, () => logoChoice(picture));
    layout.classList.toggle("beside", isWanted);
    if (!isWanted) {
      const want = () => {
        isWanted = true;
        draw(picture, preview, null);
      };
      return redraw(status, [picture, preview], () => actions(button("Preview the guide", want, { disabled: preview === null })));
    }
    if (preview !== null && preview !== askedFor) {
      askedFor = preview;
      attempt(() => post("setup/guide"))(null);
    }
    redraw(status, task, () => taskState(task, "Building the guide", () => null));
    if (task?.url) redraw(phone, task.url, () => guide(task));
  }
  return { element: card("Logo, colour and welcome", hint("Optional. They show in the guide and on lent devices, and the logo and colour on labels too."), layout), draw };
}
