// Making a venue, or changing one: files, columns, details, and then the changes to agree to.

import { html, redraw } from "/shared/js/dom.js";
import { live, post, put } from "../api.js";
import { chooser, dropZone } from "../dropping.js";
import { languageOptions } from "../languages.js";
import { actions, attempt, button, card, counted, field, floorName, go, hint, liveRegion, more, notice, page, pictureUrl, region, rows, select, text } from "../parts.js";
import { CATALOGUE_COLUMNS, furtherColumns } from "./catalogue_columns.js";
import { columnChoices, readingChoices } from "./columns.js";
import { lookCard } from "./look.js";
import { recoverVenue } from "./recovery.js";
import { previewProgress, review, saved, startUndo } from "./review.js";

const TYPING_PAUSE_MS = 600;

export function setupScreen(first, facts) {
  const element = html("div");
  let form = null;
  let isShowingSaved = false;

  function draw(state) {
    const task = state.tasks.setup;
    const isSaved = task?.job === "save" && !task.running && !task.error;
    if (isSaved && state.venue) {
      if (!isShowingSaved) {
        element.replaceChildren(saved(state, task));
        element.querySelector("h1").focus();
        scrollTo(0, 0);
      }
      [form, isShowingSaved] = [null, true];
      return;
    }
    if (!form || (form.hasBegun() && !task) || form.isUndo !== state.setup.choices.undo) {
      const isAgain = element.hasChildNodes();
      [form, isShowingSaved] = [(state.setup.choices.undo ? undoForm : setupForm)(state, facts), false];
      element.replaceChildren(form.element);
      if (isAgain) element.querySelector("h1").focus();
    }
    form.draw(state);
  }
  draw(first);
  const leave = () => (isShowingSaved || form?.isUndo) && post("setup/discard").catch(() => {});
  return { element, draw, leave };
}

function undoForm() {
  const changes = liveRegion();
  const draw = ({ tasks: { setup: task } }) =>
    redraw(changes, task, () => review(task, false, () => post("setup/undo"), () => post("setup/discard")));
  const element = page("Undo the last change", "This puts the venue back as it was before. Counts and tags are not touched.", card("What will change", changes));
  return { element, draw, isUndo: true, hasBegun: () => true };
}

function setupForm({ venue, setup, tasks, new_folder: newFolder }, facts) {
  const choices = structuredClone(setup.choices);
  const [files, reading, columns, chip, plans, changes] = [region(), region(), region(), region(), region(), liveRegion()];
  const progress = region();
  const readingPanel = more("How the file is read", reading);
  const columnsCard = card("Columns", columns, readingPanel);
  /** The latest preview that has ended. It stays on screen while the next is made. */
  let ended = {};
  /** The task that will answer the latest choices. Until it has, nothing can be saved. */
  let awaited = 0;
  let asking = Promise.resolve();
  let asked = 0;
  let refusal = null;
  let typing = null;
  let hasBegun = false;
  let hasNewFiles = Boolean(tasks.setup?.running);

  function markOutdated() {
    asked += 1;
    [awaited, refusal] = [Infinity, null];
    draw(live.state);
  }

  async function preview() {
    clearTimeout(typing);
    markOutdated();
    const own = asked;
    // One after another, so that the server ends up with the last.
    asking = asking.then(async () => {
      try {
        const answer = await post("setup/preview", choices);
        if (answer.reading) choices.reading = answer.reading;
        if (own === asked) awaited = answer.number;
      } catch (error) {
        refusal = { error: error.message };
      }
      draw(live.state);
    });
    await asking;
  }

  async function discard() {
    clearTimeout(typing);
    await asking;
    hasBegun = true;
    await post("setup/discard");
  }

  function read(changed) {
    Object.assign(choices.reading, changed);
    return preview();
  }

  function type(changed) {
    Object.assign(choices.settings, changed);
    clearTimeout(typing);
    markOutdated();
    typing = setTimeout(attempt(preview), TYPING_PAUSE_MS);
  }

  const settings = { colour: "", welcome: [], ...venue?.settings, ...choices.settings };
  const typed = (name, attributes) =>
    html("input", { type: "text", value: settings[name] ?? "", oninput: (event) => type({ [name]: event.target.value }), ...attributes });

  /** Gives the name under which the server has it. */
  async function sendPicture([{ path, file }]) {
    const name = `${Date.now()}/${path}`;
    await put("setup/pictures", { path: name }, file);
    return name;
  }

  async function setPlan(floor, given) {
    choices.plans[floor] = given && (await sendPicture(given));
    delete choices.pages[floor];
    await preview();
  }

  async function setLogo(given) {
    choices.logo = given ? await sendPicture(given) : "";
    await preview();
  }

  const look = lookCard(settings, { choices, type, setLogo });

  const zone = dropZone({
    path: "setup/files",
    words: "Drop your spreadsheet here, and a folder of pictures if you have one.",
    choosers: [["Choose a spreadsheet", {}], ["Choose a folder of pictures", { webkitdirectory: true }]],
    limits: facts.limits,
    before() {
      markOutdated();
      hasNewFiles = true;
    },
    after: preview,
  });
  const language = settings.language ?? "en";
  const chooseLanguage = (code) => {
    choices.settings.language = code;
    return preview();
  };
  const address = { inputmode: "url", spellcheck: "false" };
  const element = page(venue ? "Set up" : "Make a new venue",
    "Nothing is saved until you have seen the changes, at the foot of this page, and agreed to them.",
    venue?.can_undo && actions(button("Undo the last change", startUndo)),
    card("Spreadsheet and pictures",
      text(venue
        ? "Give the whole list, with a row for each item. Items that it leaves out are retired, and keep what they have counted. Details and tours are chosen from its columns, once it is dropped."
        : "The spreadsheet needs a row for each item, with an id that no other item has. A column can name each item's picture."),
      zone, files, progress),
    columnsCard,
    card("About the venue",
      html("div", { class: "pair" },
        field("Name", typed("title"), "As visitors will see it."),
        field("Main language", select(languageOptions(language), language, chooseLanguage), "The language of the names and descriptions.")),
      field("The guide's web address", typed("guide", { ...address, placeholder: "https://example.org/guide/" }),
        "The guide is what visitors see on their own phones, and each tag links to it. Settle its address before you write tags."),
      chip,
      more("If items have pages on your own website",
        field("The address of those pages", typed("url", address), "Write {item} where the id goes, as in https://example.org/objects/{item}"))),
    look.element,
    card("Floor plans", hint("Optional. With a picture of a floor's plan, visitors are shown the way."), plans),
    card(venue ? "What will change" : "What will be made", changes),
    !venue && actions(newFolder ? button("Recover a venue", recoverVenue) : button("Back to the first page", () => go(""))));

  function draw(state) {
    const task = state.tasks.setup;
    hasBegun ||= Boolean(task);
    const isCurrent = Boolean(task) && task.number >= awaited;
    if (isCurrent && !task.running && task.job === "preview") {
      if (task.unreadable && ended.number !== task.number) readingPanel.open = true;
      ended = task;
    }
    const { file } = choices.reading;
    columnsCard.hidden = !file;
    redraw(files, [state.setup.files, state.setup.spreadsheets, file], () => fileList(state.setup, file));
    redraw(columns, [ended.number, choices.reading], () => [
      columnChoices(ended, choices.reading, CATALOGUE_COLUMNS, read), furtherColumns(ended, choices.reading, facts.roles, read)]);
    redraw(reading, [ended.number, choices.reading], () => readingChoices(ended, choices.reading, read));
    redraw(chip, choices.chip, () => !venue && chipChoice());
    const [floors, pictures] = [ended.floors ?? venue?.floors ?? [""], ended.plans ?? venue?.plans ?? {}];
    redraw(plans, [floors, pictures, choices.plans], () => rows([...new Set([...floors, ...Object.keys(pictures)])].map((floor, _, all) =>
      planRow(floor, Object.hasOwn(pictures, floor) && pictures[floor], all.length))));
    const shown = isCurrent ? task : refusal ?? (awaited ? { running: true } : null);
    // The changes are far down the page, so the wait for new files shows beside them too.
    if (isCurrent && !task.running) hasNewFiles = false;
    redraw(progress, hasNewFiles && shown, () => hasNewFiles && isCurrent && previewProgress(task));
    const isShowable = shown ? Boolean(shown.changes) && !shown.running : Boolean(venue);
    look.draw(ended.logo ?? venue?.settings.logo ?? "", isShowable ? shown?.number ?? 0 : null, state.tasks.draft);
    redraw(changes, shown, () => review(shown, !venue, preview, discard));
  }

  function fileList({ files: count, spreadsheets }, file) {
    if (!count) return null;
    if (!file) return notice("info", `${counted(count, "file")} so far. Now add the spreadsheet that names them.`);
    return [
      notice("good", html("b", {}, file), count > 1 && `, and ${counted(count - 1, "other file")}.`),
      spreadsheets.length > 1 && field("The spreadsheet of items", select(spreadsheets.map((name) => [name, name]), file, (name) => read({ file: name }), { "data-key": "file" })),
    ];
  }

  function chipChoice() {
    const change = (name) => {
      choices.chip = name;
      return preview();
    };
    const options = facts.chips.map(({ name, product }) => [name, product]);
    return [
      field("The kind of tag that you have", select(options, choices.chip, change, { "data-key": "chip" }), "It is printed on the packet. If you have none yet, leave this as it is."),
      facts.chips.find(({ name }) => name === choices.chip).cautions.map((caution) => notice("warn", caution)),
    ];
  }

  function planRow(floor, picture, floors) {
    const name = floor || floors > 1 ? floorName(floor) : "The whole venue";
    const labelled = (words) => ({ "aria-label": `${words}: ${name}`, "data-key": `${words} ${floor}` });
    const choosePage = ({ target }) => {
      choices.pages[floor] = Math.max(1, Math.round(target.valueAsNumber) || 1);
      return preview();
    };
    return html("li", {},
      picture ? html("img", { class: "thumbnail", alt: "", src: pictureUrl(picture) }) : html("span", { class: "thumbnail" }),
      html("div", { class: "words" }, html("b", {}, name), hint(picture ? "Has a plan" : "No plan")),
      /\.pdf$/i.test(choices.plans[floor] ?? "") && html("label", { class: "check" }, "Page",
        html("input", { type: "number", min: 1, value: choices.pages[floor] ?? 1, onchange: attempt(choosePage), ...labelled("Page") })),
      chooser("Choose a plan", { accept: "image/*,.pdf" }, (given) => setPlan(floor, given), labelled("Choose a plan")),
      picture && button("Remove", () => setPlan(floor, null), labelled("Remove")));
  }

  // A reload came while files were arriving.
  if (setup.files > 0 && !tasks.setup) preview();
  return { element, draw, isUndo: false, hasBegun: () => hasBegun };
}
