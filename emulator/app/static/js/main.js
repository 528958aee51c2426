import { get, screens } from "./api.js";
import { all, pause } from "./dom.js";
import { drawIcons } from "./icons.js";
import { startPhone } from "./phone.js";

// The app holds each request for a real reader's screen open until there is news.
const REAL_POLL_MS = 20;
const EMULATED_POLL_MS = 1500;

let venue;
while (!(venue = await get("venue"))) await pause(1000);

const isReal = venue.mode === "lent" || venue.mode === "desk";
for (const element of all(isReal ? ".emulated" : ".real")) element.remove();
document.title = `${venue.name} · tagtrail`;
drawIcons();

const stage = isReal ? null : await import("./stage.js");
startPhone(venue, stage?.hand);
document.body.dataset.kind = isReal ? "real" : "emulated";
await (stage ? stage.startStage(venue) : screens.refresh());
document.body.dataset.ready = "";
screens.follow(isReal ? REAL_POLL_MS : EMULATED_POLL_MS);
