"""The page shows the lists that Python gives, and so those that `evaluate` scores."""

from random import Random

from emulator import demo_venue
from emulator.bare_heads import BareHeads
from reader.core.catalogue import Content, Item
from reader.core.ranking.guide_rows import GuideRows, Score, add_rows, guide_rows
from reader.core.ranking.reasons import Reason
from reader.screens.content import ScreenContent
from reader.screens.languages import offered_languages
from reader.venue import Venue
from tagformat.chips import CHIPS
from tests.support.cli import run
from tests.support.guide import ids, phone, touch_tag
from tests.support.rows import random_rows
from tools.guide.site import GuideSite
from tools.studies.evaluation.guides import Mix, Phones, builds
from tools.studies.evaluation.trial import Trial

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


def test_the_page_shows_the_lists_that_evaluate_scores(chromium, host):
    venue = demo_venue.create(CHIPS["ntag216"])
    trial = Trial(venue.catalogue, demo_venue.visits(120, 1))
    *_, (_, totals, evidence) = builds(trial, BareHeads.of(venue), Mix(0.5))
    guide = guide_rows(venue.catalogue, venue.settings, totals, evidence)
    visits = sorted(trial, key=len)[-3:]
    site = GuideSite(venue, ScreenContent(venue, None), guide)
    for stops, lists in zip(
        visits, lists_shown(chromium, host, site, [v.tolist() for v in visits]), strict=True
    ):
        numbers = [[venue.catalogue.number(item) for item, _ in listed] for listed in lists]
        assert numbers[:-1] == Phones(guide).lists(stops, 3).tolist()


def test_ties_negative_scores_returns_copies_offers_and_the_reserve(chromium, host):
    rng, count = Random(1), 20
    words = offered_languages("en", set(), None)[0].words
    guide = random_rows(rng, count, [why for why in Reason if "{" not in words[f"reason.{why}"]])
    venue = Venue.create([Item(str(number), f"Item {number}") for number in range(count)], CHIPS["ntag216"])
    visits = [rng.choices(range(count), k=30) for _ in range(3)]
    expected = [
        [
            [[str(item), words[f"reason.{why}"]] for item, why, _ in add_rows(guide, stops[: at + 1])]
            for at in range(30)
        ]
        for stops in visits
    ]
    assert (
        lists_shown(chromium, host, GuideSite(venue, ScreenContent(venue, None), guide), visits) == expected
    )


def test_a_ranking_of_ones_own_reaches_the_phone_and_passes_the_check(
    browser, host, folder, venue, tmp_path, monkeypatch
):
    (tmp_path / "last_first.py").write_text(
        "class LastFirst:\n    def scores(self, situation):\n        return {n: n for n in range(1, 11)}\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    out = tmp_path / "site"
    run("update", folder, "--guide", host.url)
    run("guide", folder, "--out", out, "--algorithm", "last_first:LastFirst")
    host.read = lambda path: (out / path).read_bytes() if (out / path).is_file() else None
    assert ids(touch_tag(browser.new_page(), host, 7)) == ["K9", "X7", "P6"]
    assert run("check", folder, "--json")["published"] == "current"
    assert "Cannot load" in run("guide", folder, "--out", out, "--algorithm", "last_first:Other", fails=True)


def test_a_reason_names_its_keyword_and_the_others_are_not_published(browser, host):
    content = (Content(keywords=("donor", "whaling", "fragile")),)
    venue = Venue.create([Item(f"i{n}", f"Item {n}", content=content) for n in range(2)], CHIPS["ntag216"])
    guide = GuideRows([[Score(1, 9, 0, Reason.SAME_KEYWORD, 1)], []], [(1, 1)], [], [0, 1], [0, 1])
    host.read = (site := GuideSite(venue, ScreenContent(venue, None), guide)).get
    assert touch_tag(browser.new_page(), host, 0).inner_text(".row-reason") == "More about whaling."
    assert not any(b"fragile" in site[path] or b"donor" in site[path] for path in site)
