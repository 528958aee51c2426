from tagformat.errors import State
from tools.history.facts import Finding, Problem, RoundBegun, RoundEnded
from tools.report.page import render_page
from tools.report.summary import summarise

_OF_READINGS = (
    Problem.LOCKED,
    Problem.FAILING,
    Problem.INFLATED,
    Problem.MISLED,
    Problem.SILENT,
    Problem.ALTERED,
    Problem.UNPROTECTED,
)


def conditions(report):
    return [tag.condition for tag in report.upkeep.tags.values()]


def test_every_fault_is_listed_and_incredible_counts_are_left_out(site):
    world = site(items=12).crowd(range(12))
    worn = world.counters(10)
    worn.head.visits = 1_170_000
    world.load(10, worn)
    readings = [world.reading(number, (problem,)) for number, problem in enumerate(_OF_READINGS)]
    findings = [
        Finding(7, "07", "ntag216", (Problem.UNPROVEN,)),
        Finding(8, "08", "ntag216", (Problem.MISSING,)),
    ]
    findings.append(Finding(9, "09", "ntag216", state=State.BLANK))
    world.record(RoundBegun(), *readings, *findings, world.reading(10), world.reading(11), RoundEnded())
    report = world.report()
    assert conditions(report) == [
        "locked", "failing", "inflated", "inflated", "silent", "altered", "unprotected", "unproven",
        "missing", "damaged", "worn", "sound",
    ]  # fmt: skip
    assert all(map(report.advice, report.upkeep.faulty))
    assert sorted(set(range(12)).difference(report.usage.counts)) == [7, 8, 9]
    assert report.usage.counts[2].taps == 0 and report.usage.counts[2].is_partial
    sentences = summarise(report)
    assert "That leaves out 3 items" in sentences[0]
    assert sentences[-1].startswith("11 tags need attention: 1 damaged, 1 unproven, 1 locked, 1 failing,")


def test_readers_counts_call_no_tag_sound_or_missing(site):
    (world := site(items=2).crowd((0,))).merge(0)
    report = world.report()
    assert conditions(report) == ["unchecked", "unchecked"]
    assert summarise(report)[-1].startswith("Readers can't tell whether a tag is missing, damaged or locked")
    assert b"not checked" in render_page(report)


def test_the_last_rounds_findings_stand_until_a_tag_counts_again(site):
    world = site(items=5).crowd(range(5))
    found = [(Problem.LOCKED,), (Problem.SILENT,), (Problem.ALTERED,), (), ()]
    world.record(RoundBegun(), *map(world.reading, range(5), found), RoundEnded())
    world.crowd((1, 2, 3)).merge(*range(5), day=9)
    report = world.report()
    assert conditions(report) == ["locked", "unchecked", "altered", "unchecked", "sound"]
    assert summarise(report)[-1].endswith("The last round was on 1 March 2026.")


def test_a_stopped_round_is_unfinished_and_its_other_tags_are_not_missing(site):
    world = site(items=3).crowd(range(3))
    world.round()
    world.round(day=20, only=[0])
    report = world.report()
    assert conditions(report) == ["sound", "unchecked", "unchecked"]
    assert "The round of 20 March 2026 is unfinished, with 2 tags left. To go on," in summarise(report)[-1]
