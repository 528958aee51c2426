// The commands of one tap, on the emulator's clock.

import { classes, html, plural } from "./dom.js";

const ms = (time) => `${time.toFixed(0)} ms`;

export function timeline({ commands, first_ms: firstMs, pulled_away: pulledAway, was_known: wasKnown }) {
  const totalMs = commands.at(-1).end_ms;
  const share = (time) => `${(100 * time) / totalMs}%`;
  const bar = ({ name, kind, start_ms: start, end_ms: end }) =>
    html("i", { class: kind, style: { left: share(start), width: share(end - start) }, title: `${name}, ${ms(start)} to ${ms(end)}` });
  const lane = (name) => {
    const own = commands.filter((command) => command.name === name);
    return [
      html("span", { class: "lane-name" }, name, own.length > 1 && ` ×${own.length}`),
      html("span", { class: "lane", "aria-hidden": "true" }, own.map(bar)),
    ];
  };
  const names = [...new Set(commands.map((command) => command.name))];
  const writes = commands.filter((command) => command.kind === "write").length;
  const ending = pulledAway ? "pulled away" : "done";
  return [
    html("div", { class: classes({ lanes: true, cut: pulledAway }), style: { "--ready": firstMs ? share(firstMs) : "-9px" } },
      names.map(lane),
      html("span"),
      html("span", { class: "axis", "aria-hidden": "true" }, html("span", {}, "0"), html("span", {}, `${ending}, ${ms(totalMs)}`))),
    html("p", { class: "fine", id: "times" },
      wasKnown && "The reader knew this tag by its UID from earlier in the visit, and read nothing. ",
      Boolean(firstMs) && `The list was ready at ${ms(firstMs)}, the dashed line. `,
      `${plural(commands.length, "command")} took ${ms(totalMs)}, and ${writes} of them wrote. `,
      "These times are modelled: no real tag was timed."),
  ];
}
