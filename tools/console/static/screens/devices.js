// Lent devices: the USB stick that goes round them, how fresh each is, and what to do when one is stolen.

import { html, redraw } from "/shared/js/dom.js";
import { get, makeAndSave, post, saveFileOf } from "../api.js";
import { dropZone } from "../dropping.js";
import { actions, bullets, button, card, confirmed, counted, day, field, hint, liveRegion, mainButton, more, notice, page, region, select, taskState, text } from "../parts.js";
import { startRound } from "./round.js";

const LOOK_EVERY_MS = 1500;
const DAY_MS = 86_400_000;

const lacking = (missing) =>
  missing > 0 && notice("warn", `It lacks ${counted(missing, "picture")}. To bring them back, drop the spreadsheet and its pictures on “Set up”.`);

/** For each job on a stick: what is said while it runs, and afterwards. */
const STICK_JOBS = {
  pack: ["Putting a pack on the stick", ({ items, missing }) => [
    notice("good", `The stick has a pack of ${counted(items, "item")}. Eject it, and plug it into each device in turn.`),
    lacking(missing),
  ]],
  take: ["Taking in the counts", ({ devices, has_news: hasNews, refused }) => [
    devices.length > 0 && notice("good", `Took in the counts of ${counted(devices.length, "device")}: ${devices.join(", ")}. `,
      hasNews ? "The report, the guide and the next pack now go by them." : "Nothing was newer than what this computer knows."),
    refused.length > 0 && notice("bad", text(`${counted(refused.length, "snapshot")} stayed on the stick:`), bullets(refused)),
    devices.length + refused.length === 0 && notice("info", "There is no snapshot on the stick."),
  ]],
  erase: ["Erasing the pack", () => notice("good", "The pack is erased from the stick.")],
};

function stickChoices(sticks, stick, choose) {
  if (!stick) return notice("info", "Plug a USB stick into this computer. Its other files are left alone.");
  const { place, has_pack: hasPack, snapshots } = stick;
  const job = (name) => () => post(`stick/${name}`, { stick: place });
  const holds = [hasPack && "a pack", snapshots > 0 && counted(snapshots, "snapshot")].filter(Boolean).join(" and ");
  return [
    sticks.length > 1 && field("Which stick", select(sticks.map((one) => [one.place, one.place]), place, choose)),
    text("The stick ", html("b", {}, place), ` holds ${holds || "no pack and no snapshot"}.`),
    actions(
      snapshots > 0 && mainButton("Take in the counts", job("take")),
      (snapshots > 0 ? button : mainButton)("Put a pack on the stick", job("pack")),
      hasPack && button("Erase the pack", job("erase"))),
    hasPack && hint("Whoever has the pack can write to your tags. Erase it when every device has had the stick."),
  ];
}

function dayAndAge(moment) {
  const midnight = (date) => new Date(date).setHours(0, 0, 0, 0);
  const days = Math.round((midnight(moment) - midnight(Date.now())) / DAY_MS);
  return [new Intl.RelativeTimeFormat("en", { numeric: "auto" }).format(days, "day"), hint(day(moment))];
}

function deviceTable(devices) {
  if (!devices.length) return text("None has reported yet. A device is listed once its counts have been taken in from a stick.");
  return html("table", { class: "devices" },
    html("thead", {}, html("tr", {}, ["Device", "Its pack was made", "Last reported"].map((words) => html("th", { scope: "col" }, words)))),
    html("tbody", {}, devices.map(({ name, pack_made: packMade, at }) =>
      html("tr", {}, html("th", { scope: "row" }, name), html("td", {}, dayAndAge(packMade)), html("td", {}, dayAndAge(at))))));
}

const packed = ({ file, items, missing }) => [
  notice("good", text(`The pack ${file} has ${counted(items, "item")}. Look for it in your Downloads folder.`), button("Save it again", () => saveFileOf("pack"))),
  lacking(missing),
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
      : "You will need to hold every tag to the reader. Until they get a new pack, lent devices can't count visits on the tags that are done.";
    return actions(button("Change the passwords", after("Change every tag's password?", words, "Change the passwords")));
  }
  return [
    notice("warn", "A change of passwords is unfinished. A stolen device can still write to the tags that are left."),
    actions(
      mainButton("Go on changing passwords", () => startRound({ job: "rekey" })),
      button("Finish anyway", after("Finish, although tags are left?", "Do this if those tags are gone. If they are still up, a stolen device can write to them, and yours can't.", "Finish anyway", { finish: true })),
      button("Start over", after("Start over with other passwords?", "Do this if a second device was lost meanwhile. Every tag must be held to the reader again.", "Start over", { restart: true }))),
  ];
}

export function devicesScreen({ rehearsal }, { limits }) {
  const [pack, merge, rekey] = [liveRegion(), liveRegion(), region()];
  const zone = dropZone({
    path: "snapshots",
    words: "Drop the devices' snapshots here.",
    choosers: [["Choose snapshots", { multiple: true }]],
    limits,
    before: () => post("snapshots/discard"),
    after: (haveAllArrived) => haveAllArrived && post("snapshots/merge"),
  });
  const [stickBox, stickJob, list] = [region(), liveRegion(), region()];
  const other = html("input", { type: "text", spellcheck: "false" });
  let [sticks, chosen] = [null, null];
  const element = page("Devices", "For the devices that you lend to visitors, or keep on a desk.",
    card("The USB stick",
      text("One stick brings each device your latest items and tags, and brings back its counts. Put a new pack on it for each round of the devices."),
      stickBox, stickJob,
      more("The stick is not listed", field("Where it is", other, "Such as E:\\ or /Volumes/STICK. It must be in FAT32 or exFAT, as sticks are sold."))),
    card("Your devices", list),
    card("If a device or a stick is stolen",
      text("Change every tag's password, so that the thief can't write to them. Then give your devices a new pack."), rekey),
    !rehearsal && card("Make a staff tag",
      text("Keep one at the desk. Holding a returned device to it ends the visit, ready for the next visitor."),
      actions(button("Make a staff tag", () => startRound({ job: "staff_tag" })))),
    card("Files",
      text("For a device that takes no stick, such as a kiosk of your own. Backups can be taken in here too. Taking a file in twice does no harm."),
      actions(button("Make a pack", () => makeAndSave("pack", "pack"))), pack, zone, merge));

  function drawStick() {
    const stick = sticks.find(({ place }) => place === chosen) ?? sticks.find((one) => one.snapshots || one.has_pack) ?? sticks[0];
    redraw(stickBox, [sticks, stick], () => stickChoices(sticks, stick, (place) => {
      chosen = place;
      drawStick();
    }));
  }

  /** The page's frame says so if the console does not answer. */
  async function look(what) {
    const found = await get(what, { other: other.value }).catch(() => null);
    if (found?.sticks) {
      sticks = found.sticks;
      drawStick();
    }
    if (found?.devices) redraw(list, found.devices, () => deviceTable(found.devices));
  }

  const timer = setInterval(() => (element.isConnected ? look("sticks") : clearInterval(timer)), LOOK_EVERY_MS);

  function draw({ tasks, venue }) {
    redraw(stickJob, tasks.stick, () => {
      look("sticks");
      look("devices");
      return tasks.stick && taskState(tasks.stick, ...STICK_JOBS[tasks.stick.job]);
    });
    redraw(pack, tasks.pack, () => taskState(tasks.pack, "Making the pack", packed));
    redraw(merge, tasks.merge, () => taskState(tasks.merge, "Taking in the counts", merged));
    redraw(rekey, venue.rekeying, () => rekeyChoices(venue.rekeying, rehearsal));
  }
  return { element, draw };
}
