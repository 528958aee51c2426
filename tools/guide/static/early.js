// A small script that arrives before the main one, and asks for what the first list needs in the meantime.

import { pickLanguage } from "../../../reader/screens/static/js/language.js";
import { dataPath, fetchOnce, readDescription } from "./fetching.js";
import { StoredVisit } from "./visit.js";

function askEarly() {
  const { id, venue, files } = readDescription();
  const { code, content } = pickLanguage(venue, new StoredVisit(id).wantedLanguages());
  const part = Math.floor(Number(/\d*$/.exec(location.hash)[0]) / venue.part_size);
  for (const hashes of [files.rows, files[`cards/${content}`], files[`words/${code}`]].filter(Boolean)) {
    fetchOnce(dataPath(hashes[part] ?? hashes[0])).catch(() => {});
  }
}

// A page that came from the phone's own copy has these files already.
try {
  if (!navigator.serviceWorker?.controller) askEarly();
} catch {
  // Some browsers refuse the question where storage is blocked. The main script fetches the files then.
}
