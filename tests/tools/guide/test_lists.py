"""The page shows the lists that Python gives, and so those that `evaluate` scores."""

from random import Random

from emulator import demo_venue
from reader.core.catalogue import Item
from reader.core.ranking.guide_rows import GuideRows, Score, add_rows
from reader.core.ranking.reasons import Reason
from reader.screens.content import ScreenContent
from reader.screens.languages import offered_languages
from reader.venue import Venue
from tagformat.chips import CHIPS
from tests.support.cli import run
from tests.support.guide import phone
from tools.guide.site import GuideSite
from tools.studies.evaluation import contenders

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


def lists_shown(chromium, host, site, visits):
    """For each visit, the (id, reason) pairs after each of its stops."""
    host.read = site.get
    with phone(chromium) as browser:
        page = browser.new_page()
        page.goto(host.url)
        page.wait_for_selector("body[data-ready]")
        return [page.evaluate(WALK, list(stops)) for stops in visits]


def test_the_page_shows_the_lists_that_evaluate_scored(chromium, host, tmp_path, monkeypatch):
    builds = {}

    def noting(guide, stops, top):
        listed = add_rows(guide, stops, top)
        builds.setdefault(id(guide), (guide, {}))[1][tuple(stops)] = [item for item, _ in listed]
        return listed

    monkeypatch.setattr(contenders, "add_rows", noting)
    venue = demo_venue.create(CHIPS["ntag216"])
    items = venue.catalogue.items
    stops = [f"v{n},{items[stop].id}" for n, visit in enumerate(demo_venue.visits(120, 1)) for stop in visit]
    (tmp_path / "visits.csv").write_text("\n".join(["visitor,item", *stops]))
    (tmp_path / "items.csv").write_text(
        "\n".join(["id,room", *(f"{item.id},{item.cluster}" for item in items)])
    )
    run("evaluate", tmp_path, "--chip", "ntag216", "--jobs", 1)
    assert len(builds) >= 5
    for guide, scored in builds.values():
        visits = sorted(scored, key=len)[-2:]
        shown = lists_shown(chromium, host, GuideSite(venue, ScreenContent(venue, None), guide), visits)
        for stops, lists in zip(visits, shown, strict=True):
            numbers = [[venue.catalogue.number(item) for item, _ in listed] for listed in lists]
            assert numbers == [scored[stops[: at + 1]] for at in range(len(stops))]


def test_ties_negative_scores_returns_copies_and_the_reserve(chromium, host):
    rng, count = Random(1), 20
    words = offered_languages("en", set(), None)[0].words
    reasons = [why for why in Reason if "{" not in words[f"reason.{why}"]]
    copies = {17: 2, 18: 2, 19: 5}
    named = [number for number in range(count) if number not in copies]

    def score(item):
        return Score(item, *rng.choices([-999, -1, 0, 1, 1, 2, 999], k=2), rng.choice(reasons))

    rows = [[*map(score, rng.sample(named, rng.randrange(9)))] for _ in range(count)]
    guide = GuideRows(rows, (4, 2, 2, 1), [(item, rng.choice(reasons)) for item in named[::-2]], copies)
    venue = Venue.create([Item(str(number), f"Item {number}") for number in range(count)], CHIPS["ntag216"])
    visits = [rng.choices(range(count), k=30) for _ in range(3)]
    expected = [
        [
            [[str(item), words[f"reason.{why}"]] for item, why in add_rows(guide, stops[: at + 1])]
            for at in range(30)
        ]
        for stops in visits
    ]
    assert (
        lists_shown(chromium, host, GuideSite(venue, ScreenContent(venue, None), guide), visits) == expected
    )
