// Runs in the lent reader's frame: the lent device's own code, started with what the page around it gives.

import { startPhone } from "/app/phone.js";

frameElement.dispatchEvent(new CustomEvent("ready", { detail: startPhone }));
