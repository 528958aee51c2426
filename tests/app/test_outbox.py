import pytest

from emulator.app.ratings import OUTBOX_FILE, RatingService
from tagformat.errors import TagtrailError


def test_unsent_ratings_outlast_a_restart_in_a_versioned_file(tmp_path):
    RatingService(None, tmp_path).rate("a", "007", 5)
    RatingService(None, tmp_path).forget("b")
    path = tmp_path / OUTBOX_FILE
    assert path.read_text() == '{"version": 1, "letters": [["a", "007", 5], ["b", null, 0]]}'
    path.write_text('{"version": 2}')
    with pytest.raises(TagtrailError, match="newer"):
        RatingService(None, tmp_path)
