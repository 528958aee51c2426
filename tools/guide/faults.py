"""What a web host can get wrong about a guide's files, each with its cure."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from reader.media import MEDIA_TYPES
from tools.guide.host import HostAnswer
from tools.guide.notes import a_few
from tools.guide.site import WORKER_FILE

CAP_BYTES = 25 * 2**20
"""Some hosts take no larger file."""
_TYPES = {
    **MEDIA_TYPES,
    ".json": "application/json",
    ".bin": "application/octet-stream",
    ".js": "text/javascript",
    ".css": "text/css",
}
# Browsers use these only if the host names their type rightly. They tell other kinds by their content.
_WORD_IN_TYPE = {".js": "script", ".css": "text/css"}


class Fault(Enum):
    MISSING = auto()
    DAMAGED = auto()
    HOST_FAILED = auto()
    WRONG_TYPE = auto()
    REDIRECTED = auto()
    NO_RANGES = auto()


def is_recording(path: str) -> bool:
    return _TYPES.get(_suffix(path), "").startswith("audio/")


def fault_of(
    path: str, answer: HostAnswer, base: str, content: bytes | None, size: int | None
) -> Fault | None:
    """`content` is how the answer should begin, and `size` the file's length. Either may be unknown."""
    media_type = answer.headers.get_content_type()
    if answer.status >= 500 or answer.status == 429:
        return Fault.HOST_FAILED
    # Some hosts answer for a missing file with a page of their own.
    if not answer.is_ok or (media_type == "text/html" and answer.body != content):
        return Fault.MISSING
    if urlsplit(answer.url)[:2] != urlsplit(base)[:2] or (path == WORKER_FILE and answer.url != base + path):
        return Fault.REDIRECTED
    if content not in (None, answer.body) or (size is not None and answer.size not in (None, size)):
        return Fault.DAMAGED
    if media_type == "text/html" or _WORD_IN_TYPE.get(_suffix(path), "") not in media_type:
        return Fault.WRONG_TYPE
    return Fault.NO_RANGES if is_recording(path) and answer.status != 206 else None


def explained(found: Mapping[str, Fault | None], sizes: Mapping[str, int]) -> Iterator[str]:
    """One finding for each cause. `found` has every file that was asked for."""
    paths: dict[Fault | None, list[str]] = defaultdict(list)
    for path, fault in found.items():
        paths[fault].append(path)
    capped = [p for p in paths[Fault.MISSING] + paths[Fault.DAMAGED] if sizes.get(p, 0) > CAP_BYTES]
    if capped:
        yield (
            f"The host lacks all or part of {_files(capped)}, of more than 25 MiB. Some hosts take no larger "
            "file. Save long recordings as MP3 or AAC at 64 kbit/s, or have the limit raised."
        )
    missing = [path for path in paths[Fault.MISSING] if path not in capped]
    served = {_suffix(path) for path, fault in found.items() if fault != Fault.MISSING}
    for suffix in sorted({*map(_suffix, missing)} - served) if served else ():
        of_kind = [path for path in missing if _suffix(path) == suffix]
        missing = [path for path in missing if _suffix(path) != suffix]
        yield (
            f"The host gives no {suffix} file at all, and so lacks {_files(of_kind)}. Upload them. If they "
            "are there, the host refuses a type that it does not know, as IIS does. Have the "
            "MIME type added. In IIS, put "
            f'<mimeMap fileExtension="{suffix}" mimeType="{_TYPES.get(suffix)}" /> under <staticContent> in '
            "web.config."
        )
    if missing:
        yield f"The host lacks {_files(missing)}. Upload the whole folder again."
    if damaged := [path for path in paths[Fault.DAMAGED] if path not in capped]:
        yield (
            f"The host has cut short or changed {_files(damaged)}. Upload again, in binary mode if by FTP, "
            "and switch off any optimising of scripts and pictures."
        )
    if failed := paths[Fault.HOST_FAILED]:
        yield f"The host was busy or failed on {_files(failed)}. Check again later."
    for suffix in sorted({*map(_suffix, paths[Fault.WRONG_TYPE])}):
        yield f"The host gives {suffix} files the wrong MIME type. Have it set to {_TYPES.get(suffix)}."
    if redirected := paths[Fault.REDIRECTED]:
        yield (
            f"The host sends phones elsewhere for {_files(redirected)}, and the guide does not follow. "
            "Have them served from the guide's own address."
        )
    if paths[Fault.NO_RANGES]:
        yield (
            "The host does not answer requests for byte ranges, without which an iPhone plays no recording. "
            "Have range requests switched on, or choose another host."
        )


def faults_of_page(answer: HostAnswer) -> Iterator[str]:
    if answer.headers.get_content_type() != "text/html":
        yield "The host does not give the page as a web page. Have the type of .html files set to text/html."
    if answer.headers.get("Set-Cookie"):
        yield "The host sets a cookie, although visitors are told that there is none. Have it switched off."
    for policy in answer.headers.get_all("Content-Security-Policy", []):
        rules = {words[0]: words for words in map(str.split, policy.lower().split(";")) if words}
        if "data:" not in rules.get("img-src", rules.get("default-src", ["data:"])):
            yield "The host's Content-Security-Policy hides the pictures. Have data: added to its img-src."


def _suffix(path: str) -> str:
    return PurePosixPath(path).suffix


def _files(paths: Sequence[str]) -> str:
    return paths[0] if len(paths) == 1 else f"{len(paths):,} files ({a_few(paths)})"
