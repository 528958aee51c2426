import pytest

from reader.core.texts import BOLD as B
from reader.core.texts import ITALIC as I
from tools.tables.markup import long_text, short_text


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (
            "<p>Of <em>beech</em>.</p>\n\\n<ul>\n\\n<li>Two</li>\n\\n<li>One</li></ul>",
            f"Of {I}beech{I}.\n\n• Two\n• One",
        ),
        ("<ol><li><p>Rinse</p></li><li></li><li>Dry</li></ol>Done", "1. Rinse\n3. Dry\n\nDone"),
        ("Made.<br/>Mended.<br><br>Sold.", "Made.\nMended.\n\nSold."),
        ("<p>One\nline</p><p>&nbsp;</p><p>Two</p>", "One line\n\nTwo"),
        (
            "A <b>bold </b>word\nNext line\n\nNext paragraph",
            f"A {B}bold{B} word\nNext line\n\nNext paragraph",
        ),
        ("<b><i>Both</i></b> <i>one<br>two</i>", f"{B}{I}Both{I}{B} {I}one{I}\n{I}two{I}"),
        (
            "<style>td{}</style><table><tr><th>Size<td>2<tr><td><p>14 cm<td>1 l</table>",
            f"{B}Size{B} · 2\n14 cm · 1 l",
        ),
        ('<!-- wp --><p>Seen<script>no()</script><span style="display: none">no</span></p>', "Seen"),
        ("&lt;p&gt;Salt &amp;amp; pepper&lt;/p&gt;", "Salt & pepper"),
        ('[vc_row][caption id="a"]Words[/caption] [sic]', "Words [sic]"),
        ("Linen.\\n\\nWash cool._x000D_\nDry.", "Linen.\n\nWash cool.\nDry."),
        (
            "The *Cutty Sark*, **1869**:\n- [fast](https://a.org)\n- tall",
            f"The {I}Cutty Sark{I}, {B}1869{B}:\n• fast\n• tall",
        ),
        ("10<sup>6</sup> kg of H<sub>2</sub>O, 19<sup>th</sup>", "10⁶ kg of H₂O, 19th"),
        ("1<sup>1</sup>/<sub>2</sub> in, <del>£20</del> £15", "1¹/₂ in, £15"),
        ('<ol start="4"><li>Dry</ol>', "4. Dry"),
        ("![A jug](https://a.org/jug.png)", "A jug"),
        ("## Care\n# 2 of 50", f"{B}Care{B}\n# 2 of 50"),
        (f"{I}No {B}marks", "No marks"),
    ],
)
def test_markup_becomes_paragraphs_lists_and_emphasis(cell, text):
    assert long_text(cell) == text


@pytest.mark.parametrize(
    "cell",
    [
        "For lengths < 30 cm & > 1 cm.",
        "Signed <illegible>, <title unknown>, <a@example.org>",
        "fish&notes, R&D; AT&T",
        "5 * 3 * 2 cm, 2*4*6, *1890",
        r"Kept in C:\new\notes",
        "- 40 degrees",
    ],
)
def test_plain_text_stays_as_it_is(cell):
    assert long_text(cell) == short_text(cell) == cell


def test_a_name_is_one_plain_line():
    assert short_text("The <i>miller&#x27;s</i><br>jug &amp;amp; cup") == "The miller's jug & cup"


def test_deep_nesting_is_no_trouble():
    assert long_text("<div><span>" * 3_000 + "Deep") == "Deep"
