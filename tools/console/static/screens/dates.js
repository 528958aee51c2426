// A date that can't be right: the question before it is recorded, and correcting it afterwards.

import { html } from "/shared/js/dom.js";
import { get, post } from "../api.js";
import { actions, button, day, dialog, field, mainButton, notice, select, text } from "../parts.js";

/** @param {string} area The one whose task is waiting. @param {string} words */
export const dateQuestion = (area, words) =>
  notice("warn", text(html("b", {}, "Is the date right? "), words),
    actions(button("Stop, and record nothing", () => post(`tasks/${area}/stop`)), button("The date is right", () => post(`tasks/${area}/agree`))));

/** Gives whether one was corrected. */
export async function correctDate() {
  /** @type {{days: string[]}} */
  const { days } = await get("dates");
  if (!days.length) throw new Error("Nothing has been recorded yet.");
  const wrong = select(days.map((each) => [each, day(each)]), days[0], () => {});
  const right = html("input", { type: "date" });
  return dialog("Correct a date", (/** @type {(isDone: boolean) => void} */ close) => {
    const save = async () => {
      if (!right.value) throw new Error("Enter the day that it really was.");
      await post("dates/correct", { wrong: wrong.value, right: right.value });
      close(true);
    };
    return [
      text("For a day on which this computer's clock was wrong. All that was recorded on it moves, and reports follow."),
      html("div", { class: "pair" }, field("The wrong day", wrong), field("The day that it really was", right)),
      actions(button("Cancel", () => close(false)), mainButton("Correct it", save)),
    ];
  });
}
