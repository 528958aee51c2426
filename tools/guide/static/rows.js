// All the ranking that the page does: it adds up rows that Python prepared. This mirrors `add_rows` there.

const LISTED = 3;
const [HEADER_BYTES, SCORE_BYTES] = [4, 5];
const [FIRST_KEYWORD, OFFERED, NEAR_COPY] = [32, 64, 128];

/** tools/guide/rows.py describes the bytes. */
function decodeRow(text, reasons) {
  const bytes = new DataView(Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)).buffer);
  const scores = [];
  for (let at = HEADER_BYTES; at < bytes.byteLength; at += SCORE_BYTES) {
    const notes = bytes.getUint8(at + 4);
    const reason = notes % OFFERED;
    scores.push({
      number: bytes.getUint16(at),
      step: bytes.getInt8(at + 2),
      taste: bytes.getInt8(at + 3),
      code: reason < FIRST_KEYWORD ? reason : reasons.indexOf("same_keyword"),
      keyword: Math.max(0, reason - FIRST_KEYWORD),
      isOffered: Boolean(notes & OFFERED),
      isNearCopy: Boolean(notes & NEAR_COPY),
    });
  }
  return { shownAs: bytes.getUint16(0), family: bytes.getUint16(2), scores };
}

/** Each item that these rows name, with its sum and its best reason, which has the lowest code. */
function addRows(latestFirst, ranking) {
  const sums = new Map();
  latestFirst.slice(0, ranking.fades.length).forEach(({ family, scores }, lag) => {
    const [ofStep, ofTaste] = ranking.fades[lag];
    for (const { number, step, taste, code, keyword, isOffered, isNearCopy } of scores) {
      if (!sums.has(number)) sums.set(number, { number, sum: 0, code: Infinity, isOffered: isOffered && !lag });
      const found = sums.get(number);
      const now = lag ? ranking.as_earlier[code] : code;
      found.sum += ofStep * step + ofTaste * taste;
      if (now < found.code) Object.assign(found, { code: now, keyword });
      if (isNearCopy && family === latestFirst[0].family) found.isNearCopy = true;
    }
  });
  return [...sums.values()];
}

/** The list after these stops, oldest first. `textOf` gives an item's row, or null if it has none. */
export async function listAfter(stops, ranking, textOf, top = LISTED) {
  const rowOf = async (stop, place) => {
    // A stop made without a connection, in a large venue, must not hold up the lists of later ones.
    const text = await textOf(stop).catch((error) => (place ? null : Promise.reject(error)));
    return text ? decodeRow(text, ranking.reasons) : { shownAs: stop, scores: [] };
  };
  const latestFirst = await Promise.all([...new Set([...stops].reverse())].map(rowOf));
  const passed = new Set(latestFirst.map((row) => row.shownAs));
  const best = addRows(latestFirst, ranking)
    .filter(({ number }) => !passed.has(number))
    .sort((a, b) => b.sum - a.sum || a.number - b.number);
  const tooMany = best.filter((each) => each.isNearCopy).slice(ranking.most_near_copies);
  const reserve = ranking.reserve.map(([number, code]) => ({ number, code, keyword: 0 }));
  const ranked = [...best.filter((each) => !tooMany.includes(each)), ...tooMany];
  // An offer that has not earned a place takes one of the last, and never the first.
  const chosen = [ranked[0], ...ranked.slice(1).sort((a, b) => b.isOffered - a.isOffered)].slice(0, top);
  return [...ranked.filter((each) => chosen.includes(each)), ...reserve]
    .filter(({ number }) => !passed.has(number) && passed.add(number))
    .slice(0, top)
    .map(({ number, code, keyword }) => ({ number, why: ranking.reasons[code], keyword }));
}

/** For the welcome screen: only what there is a reason to see before anything else. */
export const firstList = (ranking) =>
  ranking.reserve
    .map(([number, code]) => ({ number, why: ranking.reasons[code] }))
    .filter(({ why }) => why === "popular")
    .slice(0, LISTED);
