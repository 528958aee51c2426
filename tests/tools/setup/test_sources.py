from pathlib import Path

import pytest

from tools.setup.sources import MissingFileError, SourceFolders
from tools.tables.item_cells import AUDIO_SUFFIX


def found(files, cells, home=".", media=None):
    for name in files:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).touch()
    results = SourceFolders(Path(home), media and Path(media)).find_all(cells).values()
    return [one.relative_to(Path.cwd()).as_posix() if isinstance(one, Path) else one for one in results]


@pytest.mark.parametrize(
    "cell",
    [
        r"C:\Collection\Images\My Mug.JPG",
        "Images/2019/My Mug.jpg",
        "/objects/my mug.jpg",
        "https://example.org/uploads/My%20Mug.jpg?v=171, https://example.org/other.jpg",
        "https://example.org/a/My%20Mug.jpg,https://example.org/other.jpg",
        "https://example.org/get.php?file=My%20Mug.jpg",
        "My Mug.jpg (https://example.org/attachments/a1b2)",
        '["My Mug.jpg", "other.jpg"]',
        "My Mug.jpg|sub/other.jpg",
    ],
)
def test_a_file_is_known_by_the_end_of_its_path(cell):
    assert found(["Photos/My Mug.jpg", "other.jpg"], [cell]) == ["Photos/My Mug.jpg"]


def test_names_with_separators_in_them():
    files = ["Smith, J. (1).jpg", "1990.12; front.png"]
    assert found(files, files) == files


def test_the_longest_end_wins_and_two_paths_do_not_share_a_file():
    seven, eight = found(["images/7/front.jpg"], [r"\\server\7\front.jpg", r"C:\8\front.jpg"])
    assert seven == "images/7/front.jpg" and isinstance(eight, MissingFileError)
    addresses = [f"https://example.org/{n}/full/default.jpg" for n in (1, 2)]
    assert all(isinstance(one, MissingFileError) for one in found(["default.jpg"], addresses))


def test_two_files_of_one_name_need_their_folder():
    bare, whole = found(["images/1/a.jpg", "images/2/a.jpg"], ["a.jpg", "2/a.jpg"])
    assert "could be 1/a.jpg or 2/a.jpg" in str(bare) and whole == "images/2/a.jpg"


def test_other_folders_are_searched_only_when_named():
    files = ["Holiday/2019/IMG_4103.JPG", "Holiday/b.png", "Holiday/notes.txt"]
    assert isinstance(found(files, ["IMG_4103.JPG"])[0], MissingFileError)
    assert found(files, ["IMG_4103.JPG"], media="Holiday") == files[:1]
    assert SourceFolders(Path(), Path("Holiday")).unused([Path(files[0])]) == ["b.png"]


def test_a_site_keeps_its_files_beside_its_data():
    assert (
        found(["objects/a.jpg", "_data/x.csv"], ["a.jpg", "/objects/a.jpg"], "_data") == ["objects/a.jpg"] * 2
    )


def test_a_suffix_may_be_left_out_or_spelt_another_way():
    files = ["images/1990.10.jpg", "pen.JPEG", "1990.10.mp3", "1990.jpg", "a.png", "a.tif"]
    assert found(files, ["1990.10", "pen.jpg"]) == files[:2]
    assert SourceFolders(Path()).find_all(["1990.10"], AUDIO_SUFFIX)["1990.10"].name == files[2]
    other_kind, other_number, either = found(files, ["pen.png", "1990.1", "a"])
    assert isinstance(other_kind, MissingFileError) and isinstance(other_number, MissingFileError)
    assert "could be a.png or a.tif" in str(either)
