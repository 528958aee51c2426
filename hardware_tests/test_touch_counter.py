"""What tagtrail relies on in an NTAG21x's own counter. The counter is left switched on."""

import pytest


def test_each_field_in_which_the_tag_is_read_is_counted_once(request, contact):
    if not request.config.getoption("--overwrite"):
        pytest.skip("changes the tag's settings: allow that with --overwrite")
    with contact() as tag:
        if not tag.chip.has_touch_counter:
            pytest.skip(f"{tag.chip.name} has no counter")
        tag.enable_touch_counter()
    with contact() as tag:
        tag.read(0, 16)
        first = tag.read_touch_counter()
        tag.read(16, 16)
        assert tag.read_touch_counter() == first
    with contact() as tag:
        tag.read(0, 16)
        assert tag.read_touch_counter() == first + 1
