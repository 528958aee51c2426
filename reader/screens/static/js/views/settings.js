// The choices that a lent device offers.

import { html } from "../dom.js";
import { heading } from "../parts.js";

const MOST_LISTED = 8;

export function settingsView(app) {
  const amount = html("output", { "aria-hidden": "true" });
  const inputs = app.options.settings.map((name) => {
    const kind = name === "top" ? { type: "range", min: 1, max: MOST_LISTED, oninput: showAmount } : { type: "checkbox", role: "switch" };
    return html("input", { ...kind, name, onchange: send });
  });
  let unanswered = 0;

  function showAmount({ target }) {
    amount.value = target.value;
    target.style.setProperty("--share", (target.value - 1) / (MOST_LISTED - 1));
  }

  async function send({ target }) {
    unanswered += 1;
    await app.actions.choose({ [target.name]: target.type === "range" ? target.valueAsNumber : target.checked });
    unanswered -= 1;
    update(app.state);
  }

  function update({ settings }) {
    // The answer to an earlier change must not undo a later one on the screen.
    if (unanswered) return;
    for (const input of inputs) {
      if (input.type === "checkbox") input.checked = Boolean(settings[input.name]);
      else showAmount({ target: Object.assign(input, { value: settings[input.name] }) });
    }
  }

  const row = (input) => {
    const limit = input.name === "ratings" && app.say(app.options.ratingsNote ?? "ratings.erasing");
    return html("label", { class: "setting" },
      html("span", {},
        html("b", {}, app.say(`settings.${input.name}`)),
        html("small", {}, app.say(`settings.${input.name}.text`), limit && ` ${limit}`)),
      input.type === "range" && amount,
      input);
  };
  return { element: html("div", { class: "view settings" }, heading(app.say("tab.settings")), inputs.map(row)), update };
}
