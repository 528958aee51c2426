"""The guide's page, in its two forms.

The one that the host serves is small. Its script and styles come in a compressed file, since not every host
compresses, and static/early.js puts them in. The one that a phone keeps has them inside already, with what
a list needs, so that a new tab waits for no other file.
"""

import gzip
from base64 import b64encode
from functools import cache
from hashlib import sha256
from pathlib import Path

import jinja2
import msgspec

from reader.screens.content import STATIC, Json
from reader.screens.languages import Language
from tools.guide.bundle import bundle_script, bundle_styles
from tools.guide.files import Files

OWN_STATIC = Path(__file__).with_name("static")
_MOST_INSIDE_BYTES = 400_000
"""A kept page holds no larger file, since every new tab has to read all of it."""


class Page:
    def __init__(self, files: Files) -> None:
        self._files = files
        script, styles = bundle_script(OWN_STATIC / "guide.js"), bundle_styles(STATIC / "screens.css")
        self._code = {"script": script, "styles": styles}
        self._paths = {
            "early": files.add(bundle_script(OWN_STATIC / "early.js").encode(), ".js"),
            "compressed": files.add(gzip.compress(msgspec.json.encode(self._code), mtime=0), ".bin"),
            # For a host whose own policy forbids scripts or styles inside a page.
            "script": files.add(script.encode(), ".js"),
            "styles": files.add(styles.encode(), ".css"),
        }
        self.first_files = [self._paths["early"], self._paths["compressed"]]
        self.source = (OWN_STATIC / "index.html").read_text(encoding="utf-8")

    def served(self, guide: Json, language: Language, data: list[str]) -> str:
        """`data` is the paths of the files to put inside it."""
        return self._render(guide, language, data, paths=self._paths)

    def kept(self, guide: Json, language: Language) -> str:
        groups = map(self._files.paths, (f"words/{language.code}", f"cards/{language.content}", "rows"))
        data = [
            paths[0] for paths in groups if len(paths) == 1 and self._files.size(paths) <= _MOST_INSIDE_BYTES
        ]
        return self._render(guide, language, data, inside=self._code)

    def _render(self, guide: Json, language: Language, data: list[str], **form: object) -> str:
        texts = {"guide": msgspec.json.encode(guide)} | {path: self._files[path] for path in data}
        # JSON has a "<" only inside strings, where its escape means the same and can't end the element.
        escaped = {name: text.decode().replace("<", "\\u003c") for name, text in texts.items()}
        digests = [b64encode(sha256(text.encode()).digest()).decode() for text in self._code.values()]
        template = _template(self.source)
        return template.render(guide=guide, language=language, data=escaped, digests=digests, **form)


@cache
def _template(source: str) -> jinja2.Template:
    return jinja2.Environment(autoescape=True, trim_blocks=True).from_string(source)
