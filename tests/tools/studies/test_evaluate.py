import json
import multiprocessing

import pytest

from emulator.user_model import UserModel
from tests.support.cli import invoke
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
def test_evaluate_equals_replay(log, tmp_path, settings):
    invoke("init", tmp_path / "venue", "--items", log / "items.csv", *settings.split())
    replayed = as_json("replay", tmp_path / "venue", log / "visits.csv")
    report = as_json("evaluate", log, *settings.split())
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
