// A small script that arrives before the main one, and asks for what the first list needs in the meantime.

import { pickLanguage } from "../../../reader/screens/static/js/language.js";
import { tappedNumber } from "./address.js";
import { fetchOnce } from "./fetching.js";
import { locate, pathOf, readGuide } from "./parts.js";
import { StoredVisit } from "./visit.js";

const guide = readGuide();
const { code, content } = pickLanguage(guide.venue, [new StoredVisit(guide.id).read().language ?? [], navigator.languages].flat());
const number = tappedNumber(location.hash);
const paths = [pathOf(guide, `words/${code}`)];
if (!guide.files[`taps/${content}`]) paths.push(pathOf(guide, `cards/${content}`));
else if (number !== null) paths.push(locate(guide, `taps/${content}`, number).path);

for (const path of paths) fetchOnce(path).catch(() => {});
