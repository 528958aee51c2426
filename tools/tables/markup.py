"""Reads the markup that exports leave in their texts. None of it is ever passed on."""

import html
import re
from collections.abc import Iterator, Mapping
from html.entities import html5
from itertools import count, groupby
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from reader.core.texts import BOLD, BULLET, ITALIC, without_emphasis
from tools.tables.cells import one_line

_UNSEEN = {"script", "style", "template", "title", "noscript", "iframe", "svg", "video", "audio", "xml"}
_STRUCK_OUT = {"del", "s", "strike"}
_HEADINGS = {f"h{level}" for level in range(1, 7)}
_PARAGRAPHS = {
    *_HEADINGS, "p", "div", "ul", "ol", "dl", "table", "blockquote", "pre", "hr", "section", "article",
    "figure", "header", "footer", "center", "details",
}  # fmt: skip
_LINES = {"li", "tr", "dt", "dd", "caption", "figcaption", "summary"}
_CELLS = {"td", "th"}
_ITALIC, _BOLD = {"i", "em", "cite"}, {"b", "strong", "th", *_HEADINGS}
_OTHERS = {"br", "a", "span", "font", "img", "u", "sub", "sup", "small", "meta", "html", "body", "code"}
_KNOWN = "|".join(_UNSEEN | _STRUCK_OUT | _PARAGRAPHS | _LINES | _CELLS | _ITALIC | _BOLD | _OTHERS)
# Not every pair of angle brackets: cataloguers write <illegible>, <title unknown> and <a@example.org>.
_TAG = re.compile(rf"<!--|</[a-z][\w:]*>|<(?:{_KNOWN})(?:\s*/?>|\s[^<>=]*=[^<>]*>)", re.IGNORECASE)
_OWN_BREAKS = re.compile(r"<(p|br|div)\b", re.IGNORECASE)
_NOT_SHOWN = re.compile(r"display\s*:\s*none")
_ENTITY = re.compile(r"&(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|\w{2,32};)")
_SHORTCODE = re.compile(r"\[/?(vc|et_pb|fusion)_[^\[\]]*\]|\[(caption|gallery) \w+=[^\[\]]*\]|\[/caption\]")
_ESCAPED_BREAK, _FILE_PATH = re.compile(r"(\\r)?\\n"), re.compile(r"\b[A-Z]:\\|\\[^rn]")
_TYPED_BULLET = re.compile(r"^[-*•] +(?=\S)", re.MULTILINE)
_TYPED_EMPHASIS = re.compile(r"(?<![\w*])(\*\*?)(?=[^\s*])([^*\n]*[^\s*])\1(?![\w*])")
_TYPED_HEADING = re.compile(r"^#{2,6} +([^*\n]+)$", re.MULTILINE)
_TYPED_LINK = re.compile(r"!?\[([^\[\]\n]+)\]\(https?://[^\s()]+\)")
# So that 10<sup>6</sup> does not become 106.
_SMALL_FIGURES = {
    "sup": str.maketrans("0123456789+-\N{MINUS SIGN}", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻"),
    "sub": str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"),
}
_MAY_HAVE_MARKUP = re.compile(r"[<&\\\[]|_x000D_")
_MOST_ESCAPINGS = 3
"""Exports escape what was escaped already, as in &amp;amp; and &lt;p&gt;."""


def short_text(cell: str) -> str:
    """One line of plain text, such as a name."""
    if not _MAY_HAVE_MARKUP.search(cell):
        return one_line(cell)
    text, is_html = _unwrapped(cell)
    return one_line(without_emphasis(_from_html(text)) if is_html else text).strip()


def long_text(cell: str) -> str:
    """In the form of `reader.core.texts`, from HTML, or from plain text with Markdown's lists and stars."""
    if cell.isprintable() and not _MAY_HAVE_MARKUP.search(cell) and "*" not in cell:
        return cell.strip()
    text, is_html = _unwrapped(cell) if _MAY_HAVE_MARKUP.search(cell) else (cell, False)
    text = _from_html(text) if is_html else _from_typed(text)
    return re.sub(r"\n{3,}", "\n\n", text).strip()


def _unwrapped(cell: str) -> tuple[str, bool]:
    """The text without what exports wrap around it, and whether it is then HTML."""
    text = _SHORTCODE.sub("", cell).replace("_x000D_", "")
    if not _FILE_PATH.search(text):
        text = _ESCAPED_BREAK.sub("\n", text)
    for _ in range(_MOST_ESCAPINGS):
        if _TAG.search(text):
            return text, True
        text = _without_entities(text)
    return text, False


def _without_entities(text: str) -> str:
    """Only whole ones: a browser would also find one in "fish&notes"."""
    return _ENTITY.sub(lambda m: html.unescape(m[0]) if m[1][0] == "#" else html5.get(m[1], m[0]), text)


def _from_typed(text: str) -> str:
    def emphasised(match: re.Match[str]) -> str:
        mark = BOLD if match[1] == "**" else ITALIC
        return f"{mark}{match[2]}{mark}"

    text = "\n".join(one_line(line).strip() for line in text.splitlines())
    if "\n" in text and len(_TYPED_BULLET.findall(text)) > 1:
        text = _TYPED_BULLET.sub(BULLET, text)
    text = _TYPED_HEADING.sub(r"**\1**", text)
    if "](" in text:
        text = _TYPED_LINK.sub(r"\1", text)
    return _TYPED_EMPHASIS.sub(emphasised, text) if "*" in text else text


class _Within(NamedTuple):
    """What the elements around a node mean for it."""

    italic: bool = False
    bold: bool = False
    numbers: Iterator[int] | None = None
    """Of the entries of a numbered list."""
    is_one_line: bool = False
    """An entry of a list, or a cell of a table."""
    figures: Mapping[int, int] = {}
    """What digits turn into, where they are raised or lowered."""


class _Writer:
    """Gathers words into lines. A break or a line's opening is written only once words follow it."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        self._runs: list[tuple[str, str]] = []
        self._breaks, self.opening = 0, ""

    def end_line(self, breaks: int) -> None:
        self._breaks = max(self._breaks, breaks)

    def add_break(self) -> None:
        self._breaks += 1

    def set_cell_apart(self) -> None:
        self.opening = self.opening if self._breaks else " · "

    def add(self, words: str, within: _Within) -> None:
        if words.strip():
            if self._breaks:
                self._lines += [self._line(), *[""] * (self._breaks - 1)]
            marks = BOLD * within.bold + ITALIC * within.italic
            self._runs += [("", self.opening)] * bool(self.opening) + [(marks, words)]
            self._breaks, self.opening = 0, ""
        elif words and self._runs:
            self._runs.append((self._runs[-1][0], " "))

    def text(self) -> str:
        return "\n".join([*self._lines, self._line()])

    def _line(self) -> str:
        line, runs, self._runs = "", self._runs, []
        for marks, group in groupby(runs, lambda run: run[0]):
            words = "".join(run[1] for run in group)
            before, after = " " * words[0].isspace(), " " * words[-1].isspace()
            line += f"{before}{marks}{one_line(words).strip()}{marks[::-1]}{after}"
        return " ".join(line.split())


def _from_html(source: str) -> str:
    writer, body = _Writer(), LexborHTMLParser(source).body
    # Blogs and shops keep typed line breaks among their few tags.
    typed_break = re.compile(r"(\n\s*\n)" if _OWN_BREAKS.search(source) else r"(\n\s*)")
    # Nodes to visit, and for each open element, the line breaks that end it.
    todo: list[tuple[LexborNode, _Within] | int] = [(body, _Within())] if body else []
    while todo:
        if isinstance(step := todo.pop(), int):
            writer.end_line(step)
            writer.opening = "" if step else writer.opening
            continue
        node, within = step
        if node.is_text_node:
            text = _without_entities(node.text_content or "").translate(within.figures)
            is_layout = within.is_one_line or (not text.strip() and (node.prev or node).tag in _LINES)
            for at, part in enumerate([text] if is_layout else typed_break.split(text)):
                if at % 2:
                    writer.end_line(min(2, part.count("\n")))
                else:
                    writer.add(part, within)
        elif node.is_element_node and _is_seen(node):
            breaks, within = _open(node, within, writer)
            todo += [breaks, *((child, within) for child in reversed([*node.iter(include_text=True)]))]
    return writer.text()


def _is_seen(node: LexborNode) -> bool:
    attributes = node.attributes
    is_hidden = "hidden" in attributes or _NOT_SHOWN.search(attributes.get("style") or "")
    return node.tag not in _UNSEEN and node.tag not in _STRUCK_OUT and not is_hidden


def _open(node: LexborNode, within: _Within, writer: _Writer) -> tuple[int, _Within]:
    """Begin an element. Gives the line breaks that will end it, and what holds inside it."""
    tag = node.tag
    breaks = 1 if tag in _LINES else 2 if tag in _PARAGRAPHS and not within.is_one_line else 0
    writer.end_line(breaks)
    if within.is_one_line and (tag == "br" or tag in _PARAGRAPHS):
        writer.add(" ", within)
    elif tag == "br":
        writer.add_break()
    elif tag == "li":
        writer.opening = f"{next(within.numbers)}. " if within.numbers else BULLET
    elif tag in _CELLS:
        writer.set_cell_apart()
    numbers = count(_first_number(node)) if tag == "ol" else None if tag == "ul" else within.numbers
    is_one_line = within.is_one_line or tag == "li" or tag in _CELLS
    italic, bold = within.italic or tag in _ITALIC, within.bold or tag in _BOLD
    return breaks, _Within(italic, bold, numbers, is_one_line, _SMALL_FIGURES.get(tag or "", within.figures))


def _first_number(numbered_list: LexborNode) -> int:
    start = numbered_list.attributes.get("start") or ""
    return int(start) if re.fullmatch("[0-9]{1,6}", start) else 1
