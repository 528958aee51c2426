import csv
import json
import signal
import subprocess
import sys

import numpy as np
import pytest

from federation.network import free_address
from tests.support.cli import invoke
from tools.studies.second_paper import experiments, splits
from tools.tables.ratings import read_ratings

TAGTRAIL = [sys.executable, "-m", "tools", "federation"]


def run(*arguments):
    return invoke("federation", *arguments)


def report(*arguments):
    result = run(*arguments, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def table(path, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("User", "Item", "Rating"), *rows])
    return path


def test_two_branches_from_their_spreadsheets(tmp_path, planted, stack, eventually):
    hub, servers = free_address(), []
    assert run("certificates", tmp_path / "keys", "north=north.example.org", "south").exit_code == 0
    for name, partner, rows, link in (("north", "south", 40, "--listen"), ("south", "north", 3, "--connect")):
        ratings = table(tmp_path / f"{name}.csv", planted(rows, prefix=name, density=0.6))
        arguments = [f"{name}.db", "--ratings", ratings, link, hub, "--expect", partner]
        command = [*TAGTRAIL, "serve", *arguments, "--certificates", f"keys/{name}"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        servers.append(stack.enter_context(subprocess.Popen(command, cwd=tmp_path, **pipes)))
        stack.callback(servers[-1].kill)
        assert any(line.startswith("Serving") for line in servers[-1].stdout)
    south = tmp_path / "south.db"
    eventually(lambda: not report("predict", south)["partial"])
    (best,) = report("predict", south, "--user", "south-0", "--top", 1)["predictions"]
    assert int(best["item"]) % 2 == 0 and best["rating"] > 4
    assert run("rate", south, "v", "001", 5).exit_code == run("rate", south, "v", "000", 1).exit_code == 0
    visitor = report("predict", south, "--rated", "001=5", "--rated", "000=1", "--item", "003")
    assert report("predict", south, "--user", "v", "--item", "003") == visitor
    assert report("forget", south, "v") == {"user": "v", "erased": 2}
    assert "no rating by user 'v'" in run("predict", south, "--user", "v").stderr
    assert "already being served" in run("serve", south, "--listen", free_address()).stderr
    assert "cannot listen on" in run("serve", tmp_path / "third.db", "--listen", hub).stderr

    for server, stop in zip(servers, (signal.SIGINT, signal.SIGTERM), strict=True):
        server.send_signal(stop)
        assert "Traceback" not in server.communicate(timeout=60)[0] and server.returncode == 0
        if stop == signal.SIGINT:
            assert report("predict", south)["missing"] == ["north"]
    assert "no repository is running" in run("predict", south).stderr


def test_loading_reports_totals_and_checks_the_scale(tmp_path):
    ratings = table(tmp_path / "r.csv", [("u", "007", 0.1), ("u", "7", 9), ("u", "7", 9.7)])
    assert "--scale LOW HIGH" in run("load", tmp_path / "s.db", ratings).stderr
    loaded = report("load", tmp_path / "s.db", ratings, "--scale", 0.1, 9.7)
    assert (loaded["new"], loaded["repeated"], loaded["users"], loaded["items"]) == (2, 1, 1, 2)
    assert report("load", tmp_path / "s.db", ratings)["unchanged"] == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("serve s.db --listen 192.0.2.1:7447", "requires mutual TLS"),
        ("serve s.db --desk 192.0.2.1:7447", "requires mutual TLS"),
        ("load no/such/s.db few.csv", "cannot create"),
        ("load few.csv few.csv", "not a database"),
        ("rate s.db u a 3", "there is no store"),
        ("predict s.db --rated five", "is not ITEM=RATING"),
        ("predict s.db --user u --rated a=5", "not both"),
        ("evaluate few.csv", "at least 10 ratings"),
        ("evaluate few.csv --scheme age", "needs each user's age"),
        ("evaluate few.csv --predictions few.csv", "would overwrite"),
    ],
)
def test_expected_errors_are_short_messages(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    table(tmp_path / "few.csv", [("u", "a", 3)])
    result = run(*arguments.split())
    assert result.exit_code != 0 and message in result.stderr
    assert [file.name for file in tmp_path.iterdir()] == ["few.csv"]


def test_a_missing_extra_is_explained():
    script = "import sys; sys.modules['zenoh'] = None; from tools.cli import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", script, "federation", "predict", "s.db"], capture_output=True
    )
    assert done.returncode == 1 and done.stderr.startswith(b"Error: federation needs eclipse-zenoh")


def test_evaluate_predicts_the_held_out_tenth(tmp_path, planted):
    rows = [(user, "=1+1" if item == "000" else item, value) for user, item, value in planted(60)]
    data, out = table(tmp_path / "r.csv", rows), tmp_path / "p.csv"
    found = report("evaluate", data, "--repositories", 2, "--seed", 3, "--predictions", out)
    header, *written = csv.reader(out.read_text().splitlines())
    test = [rows[place] for place in np.random.default_rng(3).permutation(len(rows))[: len(rows) // 10]]
    assert header == ["user", "item", "rating", "predicted"]
    assert [(u, i, float(r)) for u, i, r, _ in written] == [(u, i.replace("=", "'="), r) for u, i, r in test]
    errors = [abs(float(rating) - float(predicted)) for _, _, rating, predicted in written]
    assert found["mae"] == pytest.approx(np.mean(errors)) and 0.4 < found["mae"] < 0.65


def test_evaluate_draws_both_figures_beside_the_claims(tmp_path, planted):
    rows = [f"{user[5:]}::{int(item)}::{value:g}::0\n" for user, item, value in planted()]
    (tmp_path / "ratings.dat").write_text("".join(rows))
    (tmp_path / "users.dat").write_text("".join(f"{n}::{'FM'[n % 2]}::25::{n % 3}::0\n" for n in range(40)))
    found = report("evaluate", tmp_path, "--repositories", 2, "--runs", 1, "--out", tmp_path / "out")
    assert found["claims"][0]["holds"] and None not in [claim["holds"] for claim in found["claims"]]
    assert all(claim["ours"] in (tmp_path / "out/claims.md").read_text() for claim in found["claims"])
    for figure in ("figure-2.png", "figure-3.png"):
        assert (tmp_path / "out" / figure).read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(("others", "verdicts"), [(0.6, [True] * 4), (0.8, [True, True, False, False])])
def test_verdicts_follow_the_figures(others, verdicts):
    errors = {scheme: np.full((3, 2), others) for scheme in ("topical", "age", "occupation", "gender")}
    found = experiments.Experiments([1, 2], {"geographical": np.full((3, 2), 0.7), **errors}, 4)
    assert [claim.holds for claim in experiments.claims(found)] == verdicts


def test_a_user_or_an_item_has_one_home(tmp_path, planted):
    data = read_ratings(table(tmp_path / "r.csv", planted()))
    for spread, owners in ((splits.by_user, data.users), (splits.by_topic, data.items)):
        homes = spread(data, 4, seed=0)
        assert len(set(zip(owners, homes, strict=True))) == len(set(owners)) and set(homes) == {0, 1, 2, 3}


# The lowest MAE of any peer in benchmarks/federation_peers.py on seed 0.
@pytest.mark.parametrize(("name", "best_peer"), [("ml-100k", 0.7030), ("ml-1m", 0.6678)])
def test_the_defaults_beat_every_peer_on_movielens(data_dir, name, best_peer):
    assert report("evaluate", data_dir / name, "--repositories", 4)["mae"] < best_peer
