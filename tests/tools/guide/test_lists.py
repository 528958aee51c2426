"""The page shows the lists that Python gives, and so those that `evaluate` scores."""

from random import Random

from reader.core.catalogue import Item
from reader.core.ranking.guide_rows import GuideRows, Score, add_rows
from reader.core.ranking.reasons import Reason
from reader.screens.languages import offered_languages
from reader.venue import Venue
from tagformat.chips import CHIPS
from tools.guide.site import GuideSite

WALK = """async (stops) => {
  localStorage.clear();
  const lists = [];
  for (const stop of stops) {
    location.hash = stop;
    do await new Promise((resolve) => setTimeout(resolve));
    while (location.hash !== `#item/${stop}` || !document.querySelector(`#here[data-number="${stop}"]`));
    await new Promise((resolve) => setTimeout(resolve));
    const rows = [...document.querySelectorAll("#next > *")];
    lists.push(rows.map((row) => [row.dataset.item, row.querySelector(".row-reason").textContent]));
  }
  return lists;
}"""


def lists_shown(browser, host, site, visits):
    """For each visit, the (id, reason) pairs after each of its stops."""
    host.read = site.get
    page = browser.new_page()
    page.goto(host.url)
    page.wait_for_selector("body[data-saved]")
    return [page.evaluate(WALK, stops) for stops in visits]


def test_ties_negative_scores_returns_copies_and_the_reserve(browser, host):
    rng, count = Random(1), 20
    reasons = [why for why in Reason if why != Reason.SAME_CLUSTER]
    copies = {17: 2, 18: 2, 19: 5}
    named = [number for number in range(count) if number not in copies]

    def score(item):
        return Score(item, *rng.choices([-999, -1, 0, 1, 1, 2, 999], k=2), rng.choice(reasons))

    rows = [[*map(score, rng.sample(named, rng.randrange(9)))] for _ in range(count)]
    guide = GuideRows(rows, (4, 2, 2, 1), [(item, rng.choice(reasons)) for item in named[::-2]], copies)
    venue = Venue.create([Item(str(number), f"Item {number}") for number in range(count)], CHIPS["ntag216"])
    visits = [rng.choices(range(count), k=30) for _ in range(4)]
    words = offered_languages("en", set(), None)[0].words
    expected = [
        [
            [[str(item), words[f"reason.{why}"]] for item, why in add_rows(guide, stops[: at + 1])]
            for at in range(30)
        ]
        for stops in visits
    ]
    assert lists_shown(browser, host, GuideSite(venue, None, guide), visits) == expected
