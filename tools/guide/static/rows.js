// All the ranking that the page does: it adds up rows that Python prepared. This mirrors `add_rows` there.

const LISTED = 3;
const SCORE_BITS = 11;
const SCORE_OFFSET = 1024;

/** tools/guide/rows.py describes the bytes. */
function decodeRow(text, reasons) {
  const bytes = atob(text);
  const word = (at) => bytes.charCodeAt(at) * 256 + bytes.charCodeAt(at + 1);
  const scores = [];
  for (let at = 2; at < bytes.length; at += 6) {
    const latest = (word(at + 2) % 2 ** SCORE_BITS) - SCORE_OFFSET;
    scores.push({ number: word(at), latest, earlier: word(at + 4) - SCORE_OFFSET, why: reasons[word(at + 2) >> SCORE_BITS] });
  }
  return { shownAs: word(0), scores };
}

export const whereToGo = (stops, { venue, ranking }, rowsOfPart) =>
  listAfter(stops, ranking, async (stop) => (stop < venue.count ? (await rowsOfPart(Math.floor(stop / venue.part_size)))[stop % venue.part_size] : null));
export const placesToStart = ({ ranking }) => firstList(ranking);

/** The list after these stops, oldest first. `textOf` gives an item's row, or null if it has none. */
export async function listAfter(stops, ranking, textOf, top = LISTED) {
  const rowOf = async (stop, place) => {
    // A stop made without a connection, in a large venue, must not hold up the lists of later ones.
    const text = await textOf(stop).catch((error) => (place ? null : Promise.reject(error)));
    return text ? decodeRow(text, ranking.reasons) : { shownAs: stop, scores: [] };
  };
  const latestFirst = await Promise.all([...new Set([...stops].reverse())].map(rowOf));
  const sums = new Map();
  latestFirst.slice(0, ranking.fades.length).forEach(({ scores }, place) => {
    for (const { number, latest, earlier } of scores) {
      sums.set(number, (sums.get(number) ?? 0) + ranking.fades[place] * (place ? earlier : latest));
    }
  });
  const why = (number) => latestFirst[0].scores.find((score) => score.number === number && score.latest > 0)?.why;
  const best = [...sums].filter(([, sum]) => sum > 0).sort(([a, aSum], [b, bSum]) => bSum - aSum || a - b);
  const candidates = [
    ...best.map(([number]) => ({ number, why: why(number) ?? "earlier_stops" })),
    ...ranking.reserve.map(([number, code]) => ({ number, why: ranking.reasons[code] })),
  ];
  const passed = new Set(latestFirst.map((row) => row.shownAs));
  return candidates.filter(({ number }) => !passed.has(number) && passed.add(number)).slice(0, top);
}

/** For the welcome screen: only what there is a reason to see before anything else. */
export const firstList = (ranking) =>
  ranking.reserve
    .map(([number, code]) => ({ number, why: ranking.reasons[code] }))
    .filter(({ why }) => ["popular", "promoted", "new"].includes(why))
    .slice(0, LISTED);
