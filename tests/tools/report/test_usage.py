import pytest

from emulator import demo_venue
from reader import History, Reader
from reader.core.catalogue import Item
from reader.core.settings import Settings
from reader.snapshot import Snapshot
from tools.history.facts import Sighting
from tools.report.flows import Flow
from tools.report.page import render_page
from tools.report.summary import summarise
from tools.report.tables import make_tables
from tools.report.wording import percent, walks


def test_young_tags_give_plain_counts(site):
    report = site(items=5).crowd((0, 1, 2), (0, 1), (3, 1), times=3).round_report()
    usage = report.usage
    assert [count.taps for count in usage.counts.values()] == [6, 9, 3, 3, 0]
    assert [flow[:5] for flow in usage.flows] == [
        (0, 1, 6, 6 / 9, False),
        (1, 2, 3, 1, False),
        (3, 1, 3, 3 / 9, False),
    ]
    assert (usage.most_visited, usage.least_visited) == ([1, 0, 2], [4, 3])
    assert [(each.items, each.use.taps) for each in usage.clusters] == [(2, 9), (2, 9), (1, 3)]
    assert summarise(report) == [
        "By 1 March 2026, about 9 visitors made 21 taps.",
        "Item 1 is the most visited, with 9 taps. No tap was counted at Item 4.",
        "The busiest path: after Item 0, the next new stop of 6 visitors was Item 1.",
        "Staff have read and tested every tag, and found nothing wrong.",
    ]


def test_a_path_that_may_hide_a_return_is_not_called_a_step(site):
    report = site(items=3).crowd((0, 1, 0, 2), times=3).round_report()
    flows = make_tables(report)["flows"].as_json()
    assert [(row["from"], row["to"], row["exact"]) for row in flows] == [("0", "1", True), ("1", "2", False)]
    assert b"next <em>new</em> item" in render_page(report)


def test_a_busy_tags_faded_count_outranks_a_quiet_tags_larger_one(site):
    world = site(items=5, settings=Settings(half_life=40))
    world.crowd((0, 1), (4, 1), (4, 1), (4, 1), times=70).crowd((2, 3), times=35)
    assert world.counters(1).head.get(0).just_before < world.counters(3).head.get(2).just_before
    flows = world.round_report().usage.flows
    assert [(*flow[:2], flow.is_estimate) for flow in flows] == [(4, 1, True), (0, 1, True), (2, 3, False)]
    assert [flow.walks for flow in flows] == pytest.approx([210, 70, 35], rel=0.1)


@pytest.mark.parametrize(("half_life", "later"), [(None, 30), (40, 10), (40, 30), (40, 100)])
def test_a_periods_paths_leave_out_earlier_habits(site, half_life, later):
    world = site(items=3, settings=Settings(half_life=half_life))
    earlier = world.crowd((0, 2), times=90).round()
    usage = world.crowd((1, 2), times=later).round_report(earlier, day=9).usage
    walked = {flow[:2]: flow.walks for flow in usage.flows}
    assert walked[1, 2] == pytest.approx(later, rel=0.05)
    assert walked.get((0, 2), 0) <= later / 20
    assert usage.visitors.estimate == pytest.approx(later, rel=0.05)


def test_visitors_are_a_range_where_small_tags_have_dropped_paths(site):
    visits = demo_venue.visits(60, 1)
    roomy, small = (
        site(chip, demo_venue.items()).crowd(*visits).round_report() for chip in ("ntag216", "ntag213")
    )
    assert roomy.usage.visitors.estimate == 60
    assert small.usage.visitors.estimate is None
    assert small.usage.visitors.least <= 60 <= small.usage.visitors.most
    assert "between " in summarise(small)[0].partition("visitors")[0]


def test_phones_count_towards_popularity_and_not_as_taps(site):
    world = site(items=3)
    world.record(*(world.reading(number, touches=0) for number in range(3)), month=2)
    world.crowd((0, 1), (0,), times=2)
    tallies = [Sighting(n, world.tags[n].uid, "ntag216", 0, b"", taps=taps) for n, taps in enumerate((4, 2))]
    earlier = world.record(*(world.reading(n, touches=each) for n, each in enumerate([4, 2, 10])), *tallies)
    world.record(*(world.reading(n, touches=each) for n, each in enumerate([4, 5, 50])), day=9)
    report = world.report()
    items = make_tables(report)["items"].as_json()
    assert [(row["item"], row["visits"], row["phones"]) for row in items] == [
        ("2", 0, 50),
        ("1", 2, 3),
        ("0", 4, 0),
    ]
    assert (
        "4 visitors made 6 taps, and visitors' own phones touched the tags about 53 times"
        in summarise(report)[0]
    )
    period = world.report(earlier)
    assert "Item 2 is the most visited, with about 40 phone touches." in summarise(period)[1]
    assert b"phones leave none" in render_page(period)


def test_no_path_of_fewer_than_three_walks_is_shown(site):
    world = site(items=6).crowd((0, 1), times=3).crowd((2, 3), times=2).crowd((4, 5))
    earlier = world.round()
    report = world.crowd((0, 1), (2, 3)).round_report(earlier, day=9)
    rows = [
        (row["from"], row["walks"], row["period_walks"]) for row in make_tables(report)["flows"].as_json()
    ]
    assert rows == [("0", 4, None), ("2", 3, None)]
    assert "busiest path" not in " ".join(summarise(report)) and b"<svg" not in render_page(report)


@pytest.mark.parametrize("settings", [Settings(), Settings("alg", None, None)])
def test_one_visitors_route_can_not_be_read_from_the_lists(site, settings):
    def lists(*route):
        world = site(items=12, settings=settings).crowd(*((item,) for item in route), times=3)
        return world.crowd(route).round_report().lists

    assert lists(3, 9, 0, 6) == lists(0, 9, 6, 3)


def test_one_walk_is_not_scaled_up_past_the_floor(site):
    world = site(items=3, settings=Settings(half_life=20)).crowd((1,), times=200).crowd((0, 1))
    assert not world.round_report().usage.flows


def test_a_tag_that_samples_gives_estimates(site):
    world = site(items=2)
    counters = world.counters(0)
    counters.head.visits, counters.head.exact = 60_000, False
    world.load(0, counters)
    report = world.crowd((1,)).round_report()
    assert "made about 60,001 taps" in summarise(report)[0]
    assert "with about 60,000 taps. Item 1 is the least visited, with 1 tap." in summarise(report)[1]
    assert [row["estimate"] for row in make_tables(report)["items"].as_json()] == [True, False]


@pytest.mark.parametrize("settings", [Settings(), Settings("alg", None, None), Settings("prob", None, None)])
def test_recommendations_are_what_a_first_tap_gives(site, settings):
    world = site(items=6, settings=settings).crowd((0, 1, 2), (2, 1, 0), (4, 0, 5), times=4)
    lists = world.round_report().lists
    for number in range(6):
        fork, snapshot = world.fork(number), Snapshot(world.venue)
        for visited in (0, 1, 2, 4, 5):
            counters = world.counters(visited)
            snapshot.totals.put(visited, counters.head, counters.before if counters.segments else None)
        fork.reader = Reader(world.venue, snapshot=snapshot)
        # The report goes without carried figures, so scores differ, and so may the weakest entry.
        listed, tapped = (
            {(each.item, each.why) for each in found[:2]}
            for found in (lists[number], fork.tap(number, History()).recommendations)
        )
        assert listed == tapped
        assert len(lists[number]) == 3


def test_only_web_links_are_kept(site):
    urls = ["https://example.org/a", "javascript:alert(1)", "data:text/html,x", "//example.org", ""]
    report = site(items=[Item(str(at), "Name", url=url) for at, url in enumerate(urls)]).round_report()
    assert list(map(report.link, range(5))) == [urls[0], None, None, None, None]


def test_estimates_are_rounded_and_say_so():
    assert walks(Flow(0, 1, 1234, 0.5, False)) == "1,234"
    assert walks(Flow(0, 1, 1234, 0.5, True)) == "about 1,200"
    assert list(map(percent, (0, 0.0004, 0.034, 0.0999, 1))) == ["0%", "<0.1%", "3.4%", "10%", "100%"]
