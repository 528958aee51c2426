import re

import pytest

from tagformat.chips import CHIPS
from tools.console.wording import plain
from tools.staff.backing_up import ADVICE, LIST_ADVICE


def test_advice_names_no_command():
    cautions = (caution for chip in CHIPS.values() for caution in chip.cautions)
    for advice in (*ADVICE.values(), *LIST_ADVICE.values(), *cautions):
        assert plain(advice)
        assert not re.search(r"`|--|[Ff]lash", plain(advice))


@pytest.mark.parametrize(
    "folder",
    [
        "/tmp/tagtrail-console-a_1/tmpb2/arranged/",
        "C:\\Users\\A B\\Temp\\tagtrail-console-a\\tmpb\\received\\",
    ],
)
def test_a_dropped_file_goes_by_its_own_name(folder):
    assert plain(f"{folder}my list.csv: there is no table in it.") == "my list.csv: there is no table in it."


def test_an_items_own_words_are_kept():
    message = "This tag carries 7 (Flash Gordon -- the `lost` reel). It was left as it is."
    assert plain(message) == message
