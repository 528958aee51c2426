from msgspec.structs import replace

from reader.storage.backup import Survey
from reader.storage.record import Problem
from tagformat.errors import State
from tools.report.page import render_page
from tools.report.summary import summarise


def conditions(report):
    return [tag.condition for tag in report.upkeep.tags.values()]


def test_every_fault_is_listed_and_incredible_counts_are_left_out(site, report_on):
    backup = site(items=12).crowd(range(12)).backup()
    records = backup.records
    records.update({n: records[n].with_problems(problem) for n, problem in enumerate(Problem)})
    del records[8]
    records[9] = replace(records[9], wear=0.9)
    records[10] = replace(records[10], state=State.BLANK, counts=b"")
    report = report_on(backup)
    assert conditions(report) == [
        "locked", "failing", "unproven", "inflated", "inflated", "silent", "altered", "unprotected",
        "missing", "worn", "damaged", "sound",
    ]  # fmt: skip
    assert all(tag.advice for tag in report.upkeep.faulty)
    assert sorted(set(range(12)).difference(report.usage.counts)) == [2, 3, 8, 10]
    sentences = summarise(report)
    assert "at least 8 taps. That leaves out 4 items" in sentences[0]
    assert sentences[-1].startswith("11 tags need attention: 1 damaged, 1 unproven, 1 locked, 1 failing,")


def test_readers_counts_call_no_tag_sound_or_missing(site, report_on):
    backup = site(items=2).crowd((0,)).backup()._replace(survey=Survey.READERS)
    del backup.records[1]
    report = report_on(backup)
    assert conditions(report) == ["unchecked", "unchecked"]
    assert summarise(report)[-1].startswith("Readers can't tell whether a tag is missing, damaged or locked")
    assert b"not checked" in render_page(report)


def test_the_last_rounds_findings_stand_until_a_tag_counts_again(site, report_on):
    world = site(items=5).crowd(range(5))
    last_round = world.backup()
    for number, problem in enumerate((Problem.LOCKED, Problem.SILENT, Problem.ALTERED)):
        last_round.records[number] = last_round.records[number].with_problems(problem)
    merged = world.crowd((1, 2, 3)).backup(9)._replace(survey=Survey.READERS)
    report = report_on(merged, last_round=last_round)
    assert conditions(report) == ["locked", "unchecked", "altered", "unchecked", "sound"]
    assert summarise(report)[-1].endswith("The last round was on 1 March 2026.")
