"""Joins modules or style sheets into one small file, because each request costs a slow phone a round trip.

Every module keeps a scope of its own, so its names can't meet another's. Only the forms of `import` and
`export` below are known. Any other is refused, as is an import that a browser would refuse.
"""

import re
from functools import cache
from pathlib import Path

import minify_html

_IMPORT = re.compile(r'^import (?:\{([\w\s,]*)\} from )?"(\.[^"]+)";', re.MULTILINE)
# Not `let`: an importer is given a copy of the value, and would miss a later change.
_EXPORT = re.compile(r"^export (?=(?:const|class|(?:async )?function\*?) (\w+))", re.MULTILINE)
_OTHER_FORM = re.compile(r"^\s*(?:import|export)\b(?!:).*|^(?!\s*(?:/?\*|//)).*\bimport[.(].*", re.MULTILINE)
_TYPES = re.compile(r"/\*\*.*?\*/", re.DOTALL)
_STYLE_IMPORT = re.compile(r'^@import "(.+)";$', re.MULTILINE)


class BundleError(Exception):
    """A fault in our own scripts."""


@cache
def bundle_script(entry: Path) -> str:
    """One classic script that does what the module `entry` does."""
    exports: dict[Path, dict[str, str]] = {}  # By module, the outer variable that holds each export.
    scopes: list[str] = []

    def add(path: Path, importers: tuple[Path, ...]) -> dict[str, str]:
        if path in importers:
            raise BundleError(f"{path.name} and {importers[-1].name} import each other.")
        if path in exports:
            return exports[path]
        text = _TYPES.sub("", path.read_text(encoding="utf-8"))
        imports = []
        for names, source in _IMPORT.findall(text):
            offered = add((path.parent / source).resolve(), (*importers, path))
            for words in filter(None, map(str.split, names.split(","))):
                name, alias = words[0], words[-1]
                if name not in offered:
                    raise BundleError(f"{path.name} imports {name}, which {source} does not export.")
                imports.append(f"const {alias} = {offered[name]};")
        own = exports[path] = {name: f"${len(exports)}_{at}" for at, name in enumerate(_EXPORT.findall(text))}
        body = _EXPORT.sub("", _IMPORT.sub("", text))
        if other := _OTHER_FORM.search(body):
            raise BundleError(f"{path.name} has a line that can't be bundled: {other[0].strip()}")
        declared = "".join(f"let {outer};" for outer in own.values())
        handed_out = "".join(f"{outer} = {name};" for name, outer in own.items())
        scopes.append(f"{declared}(() => {{{''.join(imports)}\n{body}\n;{handed_out}}})();\n")
        return own

    add(entry.resolve(), ())
    # The minifier takes its input for a module, and so would drop a "use strict" that it was given.
    return '"use strict";' + _minified("script", f"(() => {{\n{''.join(scopes)}}})();")


@cache
def bundle_styles(entry: Path) -> str:
    def joined(path: Path) -> str:
        text = path.read_text(encoding="utf-8")
        return _STYLE_IMPORT.sub(lambda line: joined(path.parent / line[1]), text)

    return _minified("style", joined(entry))


def _minified(tag: str, text: str) -> str:
    if f"</{tag}" in text.lower():
        raise BundleError(f"A {tag} that holds </{tag} can't go inside a page.")
    element = minify_html.minify(f"<{tag}>{text}</{tag}>", minify_js=True, minify_css=True)
    return element.removeprefix(f"<{tag}>").removesuffix(f"</{tag}>")
