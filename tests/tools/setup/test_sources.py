import pytest

from tools.setup.sources import SourceFolder, UnusableFileError


def test_a_path_on_another_computer_finds_its_copy_in_the_folder(tmp_path):
    for name in ("Photos/anchor.jpg", "7/front.jpg", "front.jpg"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    folder = SourceFolder(tmp_path)
    assert folder.find(r"C:\Collection\Images\Anchor.JPG") == tmp_path / "Photos/anchor.jpg"
    assert folder.find(r"\\server\share\7\front.jpg") == tmp_path / "7/front.jpg"
    assert folder.find(r"C:\Collection\8\front.jpg") == tmp_path / "front.jpg"
    for elsewhere in (r"C:\Collection\9\front.jpg", r"C:\Collection\missing.jpg"):
        with pytest.raises(UnusableFileError, match="outside"):
            folder.find(elsewhere)
