from emulator import demo_venue
from reader.venue import Venue
from tests.support.cli import run


def test_the_exported_museum_replays_and_overwrites_nothing(tmp_path):
    run("demo", "--export", tmp_path)
    run("init", tmp_path / "v", "--items", tmp_path / "items.csv", "--chip", "ntag215")
    assert run("replay", tmp_path / "v", tmp_path / "visits.csv", "--json")["hit"] > 0.5
    (tmp_path / "items.csv").write_text("mine")
    run("demo", "--export", tmp_path, code=1)
    assert (tmp_path / "items.csv").read_text() == "mine"


def test_the_export_has_the_museums_labels_tour_and_logo(tmp_path):
    run("demo", "--export", tmp_path)
    files = "--items", tmp_path / "items.csv", "--logo", tmp_path / "logo.webp"
    details = "--detail", "Material", "--detail", "Material:de=Material (de)"
    run("init", tmp_path / "v", *files, *details, "--chip", "ntag215")
    venue = Venue.load(tmp_path / "v")

    def told(items):
        return [
            ([content._replace(picture="", picture_from="") for content in item.content], item.tours)
            for item in items
        ]

    assert told(venue.catalogue.items) == told(demo_venue.illustrated_items())
    assert venue.settings.logo
