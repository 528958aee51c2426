// Lent readers: their pack, their snapshots, and what to do when one is stolen.

import { redraw } from "/shared/js/dom.js";
import { makeAndSave, post, saveFileOf } from "../api.js";
import { dropZone } from "../dropping.js";
import { actions, button, card, confirmed, counted, hint, liveRegion, mainButton, notice, page, region, taskState, text } from "../parts.js";
import { startRound } from "./round.js";

const packed = ({ file, items, missing }) => [
  notice("good", text(`The pack ${file} has ${counted(items, "item")}. Look for it in your Downloads folder.`), button("Save it again", () => saveFileOf("pack"))),
  missing > 0 && notice("warn", `It lacks ${counted(missing, "picture")}. To bring them back, drop the spreadsheet and its pictures on “Set up”.`),
];

function merged({ files, newer, emulated }) {
  if (!newer) return notice("info", `Read ${counted(files, "file")}. Nothing was newer than what this computer knows.`);
  const took = `Took in newer counts for ${counted(newer, emulated ? "rehearsal tag" : "tag")}, from ${counted(files, "file")}.`;
  return notice("good", took, !emulated && " The report, the guide and the next pack now go by them.");
}

function rekeyChoices(isUnderWay, rehearsal) {
  const after = (title, words, yes, asked) => async () => (await confirmed(title, words, yes)) && startRound({ job: "rekey", ...asked });
  if (!isUnderWay) {
    const words = rehearsal
      ? "Although this is a rehearsal, the venue's passwords really change, so packs that you have made stop working."
      : "You will need to hold every tag to the reader. Until they get a new pack, lent readers can't count visits on the tags that are done.";
    return actions(button("Change the passwords", after("Change every tag's password?", words, "Change the passwords")));
  }
  return [
    notice("warn", "A change of passwords is unfinished. A stolen reader can still write to the tags that are left."),
    actions(
      mainButton("Go on changing passwords", () => startRound({ job: "rekey" })),
      button("Finish anyway", after("Finish, although tags are left?", "Do this if those tags are gone. If they are still up, a stolen reader can write to them, and yours can't.", "Finish anyway", { finish: true })),
      button("Start over", after("Start over with other passwords?", "Do this if a second reader was lost meanwhile. Every tag must be held to the reader again.", "Start over", { restart: true }))),
  ];
}

export function devicesScreen({ rehearsal }, { limits }) {
  const [pack, merge, rekey] = [liveRegion(), liveRegion(), region()];
  const zone = dropZone({
    path: "snapshots",
    words: "Drop the readers' snapshots here.",
    choosers: [["Choose snapshots", { multiple: true }]],
    limits,
    before: () => post("snapshots/discard"),
    after: (haveAllArrived) => haveAllArrived && post("snapshots/merge"),
  });
  const element = page("Devices", "For the readers that you lend to visitors, or keep on a desk.",
    card("Make a pack",
      text("A pack is one file with all that a reader needs. Give each reader a new one after you change items or tags."),
      hint("Whoever has the file can write to your tags, so carry it on a USB stick and delete it afterwards."),
      actions(mainButton("Make a pack", () => makeAndSave("pack", "pack"))), pack),
    card("Take in snapshots",
      text("A snapshot is a file with the counts that one reader has seen. Backups can be taken in too. Taking a file in twice does no harm."),
      zone, merge),
    card("If a reader is stolen",
      text("Change every tag's password, so that the stolen reader can't write to them. Then give your other readers a new pack."), rekey),
    !rehearsal && card("Make a staff tag",
      text("Keep one at the desk. Holding a returned reader to it ends the visit, ready for the next visitor."),
      actions(button("Make a staff tag", () => startRound({ job: "staff_tag" })))));

  function draw({ tasks, venue }) {
    redraw(pack, tasks.pack, () => taskState(tasks.pack, "Making the pack", packed));
    redraw(merge, tasks.merge, () => taskState(tasks.merge, "Taking in the counts", merged));
    redraw(rekey, venue.rekeying, () => rekeyChoices(venue.rekeying, rehearsal));
  }
  return { element, draw };
}
