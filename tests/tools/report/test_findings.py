import pytest
from msgspec.structs import replace

from reader import History
from reader.core.catalogue import Item
from reader.core.settings import Settings
from tagformat.errors import State
from tools.report.findings import Findings
from tools.report.flows import Flow
from tools.report.summary import percent, summarise, walks


def test_young_tags_give_exact_visits_and_paths(site):
    findings = Findings(site(items=5).crowd((0, 1, 2), (0, 1), (3, 1), times=3).backup())
    assert findings.visits == {0: 6, 1: 9, 2: 3, 3: 3, 4: 0}
    assert findings.flows == [Flow(0, 1, 6, 6 / 9, True), Flow(1, 2, 3, 1, True), Flow(3, 1, 3, 3 / 9, True)]
    assert [row.number for row in findings.most_visited] == [1, 0, 2]
    assert [row.number for row in findings.least_visited] == [4, 3]
    assert findings.clusters == [("Room 0", 2, 9), ("Room 1", 2, 9), ("Room 2", 1, 3)]
    assert summarise(findings, None) == [
        "The 5 tags have counted 21 visits.",
        "Item 1 is the most visited, with 9 visits. Item 4 has had none.",
        "The busiest path leads from Item 0 to Item 1. It was taken 6 times.",
        "No tag is missing, damaged or worn.",
    ]


def test_a_busy_tags_faded_count_outranks_a_quiet_tags_larger_one(site):
    world = site(items=5, settings=Settings(half_life=40))
    world.crowd((0, 1), (4, 1), (4, 1), (4, 1), times=70).crowd((2, 3), times=35)
    assert world.counters(1).head.get(0).just_before < world.counters(3).head.get(2).just_before
    flows = Findings(world.backup()).flows
    assert [(flow.start, flow.end, flow.exact) for flow in flows] == [
        (4, 1, False),
        (0, 1, False),
        (2, 3, True),
    ]
    assert [flow.walks for flow in flows] == pytest.approx([210, 70, 35], rel=0.1)


@pytest.mark.parametrize("settings", [Settings(), Settings("alg", None, None), Settings("prob", None, None)])
def test_recommendations_are_what_a_first_tap_gives(site, settings):
    world = site(items=6, settings=settings).crowd((0, 1, 2), (2, 1, 0), (4, 0, 5), times=4)
    rows = Findings(world.backup()).rows
    for number in range(6):
        assert rows[number].recommendations == world.fork(number).tap(number, History()).recommendations
        assert len(rows[number].recommendations) == 3


def test_missing_damaged_and_worn_tags(site):
    backup = site(items=4).crowd((0, 1, 2, 3)).backup()
    records = backup.records
    del records[0]
    records[1] = replace(records[1], wear=0.9)
    records[2] = replace(records[2], state=State.BLANK, counts=b"")
    findings = Findings(backup)
    assert [(row.number, row.condition) for row in findings.problems] == [
        (2, "damaged"),
        (0, "missing"),
        (1, "worn"),
    ]
    assert findings.visits == {1: 1, 3: 1}
    assert "estimated 90%" in findings.rows[1].advice
    sentences = summarise(findings, None)
    assert sentences[0].startswith("The 2 tags that could be read have counted 2 visits.")
    assert sentences[-1] == "3 tags need attention: 1 damaged, 1 missing and 1 worn."


def test_only_web_links_are_kept(site):
    urls = ["https://example.org/a", "javascript:alert(1)", "data:text/html,x", "//example.org", ""]
    backup = site(items=[Item(str(at), "Name", url=url) for at, url in enumerate(urls)]).backup()
    assert [row.link for row in Findings(backup).rows.values()] == [urls[0], None, None, None, None]


def test_estimates_are_rounded_and_say_so():
    assert walks(Flow(0, 1, 1234, 0.5, True)) == "1,234"
    assert walks(Flow(0, 1, 1234, 0.5, False)) == "about 1,200"
    assert [percent(share) for share in (0, 0.0004, 0.034, 0.0999, 1)] == [
        "0%",
        "<0.1%",
        "3.4%",
        "10%",
        "100%",
    ]
