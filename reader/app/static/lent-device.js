// A real reader's display. Nothing on it leads to another page.

import { Api } from "./api.js";
import { startPhone } from "./phone.js";
import { showStaffNote } from "./staff-note.js";

// The app holds each request open until there is news.
const POLL_MS = 20;

const api = new Api();
let device = await api.getAtLast("device");
const { packs } = device;
if (packs) startPhone(api, POLL_MS);
while (device.packs === packs) {
  showStaffNote(device.note, Boolean(packs), () => api.post("device/dismiss"));
  device = await api.getAtLast(`device?seen=${device.revision}`);
}
location.reload();
