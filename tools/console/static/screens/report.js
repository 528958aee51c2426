// Any month's report.

import { html, redraw } from "/shared/js/dom.js";
import { get, post, saveFileOf } from "../api.js";
import { actions, attempt, button, field, liveRegion, newTab, notice, page, region, select, taskState } from "../parts.js";
import { previewFrame } from "./publish.js";
import { unfinishedRound } from "./tags.js";

export function reportScreen({ tasks }) {
  const [choice, buttons, status, none, frame] = [region(), actions(), liveRegion(), region(), region()];
  const open = (month) => post("report", { month });

  attempt(async () => {
    const { months, latest } = await get("months");
    const options = [...months.map(({ id, name }) => [id, name]), ["", "Everything so far"]];
    const [month] = options.find(([id]) => id === tasks.report?.month) ?? [latest];
    choice.append(field("Month", select(options, month, open)));
    if (!months.length) none.append(notice("info", "There is no month to show yet. Check the tags, or take in snapshots, at the end of each month."));
    if (!tasks.report?.running) await open(month);
    none.append(unfinishedRound(await get("tags")) ?? "");
  })();

  function draw({ tasks: { report } }) {
    const url = report?.url;
    redraw(status, report, () => taskState(report, "Making the report", () => null));
    redraw(buttons, url, () => url && [newTab(url, "Open it to print"), button("Download it with its tables", () => saveFileOf("report"))]);
    redraw(frame, url, () => url && previewFrame("The report", url, "sheet"));
  }
  return { element: page("Report", null, html("div", { class: "heading" }, choice, buttons), none, status, frame), draw };
}
