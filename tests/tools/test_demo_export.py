from tests.support.cli import run


def test_the_exported_museum_replays_and_overwrites_nothing(tmp_path):
    run("demo", "--export", tmp_path)
    run("init", tmp_path / "v", "--items", tmp_path / "items.csv", "--chip", "ntag215")
    assert run("replay", tmp_path / "v", tmp_path / "visits.csv", "--json")["hit"] > 0.5
    (tmp_path / "items.csv").write_text("mine")
    run("demo", "--export", tmp_path, code=1)
    assert (tmp_path / "items.csv").read_text() == "mine"
