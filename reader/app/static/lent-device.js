// A real reader's display. Nothing on it leads to another page.

import { Api } from "./api.js";
import { startPhone } from "./phone.js";

// The app holds each request open until there is news.
const POLL_MS = 20;

await startPhone(new Api(), POLL_MS);
