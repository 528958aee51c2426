import csv
import json
import multiprocessing
import sys
import tracemalloc

import numpy as np
import pytest

from emulator.field import touch
from emulator.measures import mark
from emulator.readers import new_snapshots
from emulator.replay import replay
from emulator.user_model import UserModel
from reader import History, Reader, Snapshot
from tests.support.cli import invoke
from tests.support.world import World
from tools.evidence.own_ranking import load_ranking
from tools.studies.evaluation.logs import read_log
from tools.studies.evaluation.rivals import ease
from tools.studies.parallel import run_all
from tools.tables.writing import write_csv


def as_json(*words):
    return json.loads(invoke(*words, "--json").stdout)


@pytest.fixture
def log(tmp_path):
    folder, model = tmp_path / "$a^$", UserModel(30, 3, straying=1)
    folder.mkdir()
    write_csv(folder / "items.csv", ["item", "name", "cluster"], (item[:3] for item in model.items))
    rows = [(n, model.items[i].id) for n, visit in enumerate(model.visits(120)) for i in visit + visit[:1]]
    write_csv(folder / "visits.csv", ["visitor", "item"], rows)
    return folder


@pytest.mark.parametrize(
    "settings",
    [
        "--chip ntag216",
        "--chip ntag213 --half-life 20 --url https://example.org/{item}",
        "--chip slix2 --algorithm prob --same-cluster",
    ],
)
@pytest.mark.parametrize("readers", [0, 4])
def test_evaluate_equals_replay(log, tmp_path, settings, readers):
    invoke("init", tmp_path / "venue", "--items", log / "items.csv", *settings.split())
    replayed = as_json("replay", tmp_path / "venue", log / "visits.csv", "--readers", readers)
    report = as_json("evaluate", log, *settings.split(), "--readers", readers)
    assert report["scored"] == replayed["scored"] > 0
    for measure in ("hit", "precision", "next_stop", "recall"):
        assert report["algorithms"][report["algorithm"]][measure]["value"] == pytest.approx(replayed[measure])


def test_processes_change_nothing_and_everything_is_written(log, tmp_path):
    printed = invoke("evaluate", log, "--jobs", 2, "--out", tmp_path / "out").stdout
    report = json.loads((tmp_path / "out/evaluation.json").read_text())
    assert report == as_json("evaluate", log, "--jobs", 1)
    assert len(report["chips"]) == 11 and all(name in printed for name in report["chips"])
    assert report["learning"][-1]["last_visitor"] == 120
    assert len(list((tmp_path / "out").glob("*.png"))) == 3
    assert {"tags-alone", "guide", "stan", "ease"} < set(report["algorithms"]) and report["readers"] == 10
    with (tmp_path / "out/per-visit.csv").open(encoding="utf-8-sig") as file:
        visits = list(csv.DictReader(file))
    for name, row in report["algorithms"].items():
        taps, hits = np.array([(v["taps"], v["hit"]) for v in visits if v["algorithm"] == name], float).sum(0)
        assert (taps, hits / taps) == pytest.approx((report["scored"], row["hit"]["value"]))


def test_the_guide_gets_a_row_for_each_share_of_borrowers(log):
    words = ["evaluate", log, "--chip", "ntag216", "--lent-share"]
    rows = as_json(*words, "100", "--lent-share", "2.5%")["algorithms"]
    assert [name for name in rows if "guide-" in name] == [
        "guide-day-one",
        "guide-lent-2.5",
        "guide-lent-100",
    ]
    assert rows["guide-lent-100"] == rows["guide"] != rows["guide-day-one"]
    assert all("from 0 to 100" in invoke(*words, bad).stderr for bad in ("101", "nan", "-1", "few"))


def test_a_rival_that_is_too_slow_is_named_and_can_be_asked_for(log, monkeypatch):
    monkeypatch.setattr(ease, "_QUICK_ITEMS", 5)
    words = ["evaluate", log, "--chip", "ntag216"]
    assert "add --slow-rival ease" in invoke(*words).stdout
    assert "ease" in as_json(*words, "--slow-rival", "ease")["algorithms"]


OWN_RANKING = """
class Busiest:
    \"""It reads the rows of items already seen, so it needs the snapshot as it is at each tap.\"""

    def scores(self, situation):
        rows = situation.totals.rows
        everyone = sum(row.head.visits for row in rows.values())
        return {number: row.head.visits * everyone % 7 for number, row in rows.items()}
"""


def test_a_ranking_of_ones_own_is_scored_as_real_readers_would_run_it(log, tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(OWN_RANKING)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    words = ["evaluate", log, "--chip", "ntag216", "--readers", 2, "--algorithm"]
    report = as_json(*words, "mine:Busiest", "--jobs", 2, "--out", tmp_path / "out")
    read, lists = read_log(log), []
    world = World("ntag216", read.items)
    readers = [Reader(world.venue, load_ranking("mine:Busiest"), Snapshot(world.venue)) for _ in range(2)]
    visits = [list(dict.fromkeys(visit)) for visit in read.visits]
    for turn, visit in enumerate(visits):
        history = History()
        taps = [readers[turn % 2].tap(touch(world.tags[number]), history) for number in visit]
        if turn >= report["warm_up"]:
            lists += (
                [world.venue.catalogue.number(one.item) for one in tap.recommendations] for tap in taps[:-1]
            )
    real = mark(visits[report["warm_up"] :], np.array(lists)).means()
    assert {name: report["algorithms"]["mine:Busiest"][name]["value"] for name in real} == pytest.approx(real)
    assert "trail" in report["lead"]
    with (tmp_path / "out/evaluation.csv").open(encoding="utf-8-sig") as file:
        on_chip = {row["algorithm"] for row in csv.DictReader(file) if row["chip"] == "ntag216"}
    assert on_chip == {
        "mine:Busiest",
        "trail",
        "tags-alone",
        "guide",
        "guide-day-one",
        "guide-lent-0",
        "guide-lent-10",
    }
    for name, complaint in (
        ("mine:Other", "Cannot load"),
        ("best", "module:Name"),
        ("json:loads", "no method"),
    ):
        assert complaint in invoke(*words, name).stderr


def test_baskets_give_the_same_figures_sorted_or_shuffled(cases_dir):
    folder = cases_dir / "18-sorted-baskets"
    assert "--baskets" in invoke("evaluate", folder / "sorted.csv").stderr
    one, other = (
        as_json("evaluate", folder / name, "--chip", "ntag216", "--baskets")
        for name in ("sorted.csv", "shuffled.csv")
    )
    assert one["algorithms"] == other["algorithms"]


def test_a_long_visit_takes_little_memory():
    world = World(items=50)
    tracemalloc.start()
    (taps,) = replay(world.tags, [[number % 50 for number in range(3000)]], 3, new_snapshots(1, 50))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(taps) == 3000 and peak < 25e6


def test_a_chip_that_is_too_small_is_named(log):
    words = ["evaluate", log, "--url", f"https://example.org/{'x' * 150}", "--chip"]
    assert "ntag213 does not fit" in invoke(*words, "ntag216", "--chip", "ntag213").stdout
    assert invoke(*words, "ntag213").exit_code == 1


def test_tiny_logs(tmp_path):
    log = tmp_path / "visits.csv"
    log.write_text("visitor,item\n1,a\n2,b\n")
    assert "No tap can be scored" in invoke("evaluate", log).stderr
    log.write_text("visitor,item\n1,a\n1,b\n")
    assert as_json("evaluate", log)["algorithms"]["deshp"]["hit"] == {"value": 1, "low": 0, "high": 1}
    assert "Cannot write" in invoke("evaluate", log, "--out", log / "out").stderr


def test_a_failed_run_leaves_no_process():
    with pytest.raises(TypeError):
        run_all([len, len], jobs=2)
    assert not multiprocessing.active_children()


def test_a_shops_orders_are_matched_to_its_products_by_name(tmp_path):
    (products := tmp_path / "products.csv").write_text("Handle,Title\nmug,Mug\ntea-pot,Tea Pot\n")
    (orders := tmp_path / "orders.csv").write_text("Name,Lineitem name\n#1,Tea Pot\n#1,Mug - Blue\n#2,Mug\n")
    assert read_log(orders, products).visits == [[1, 0], [0]]
