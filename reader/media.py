"""The names of the pictures and audio in a venue's `media` folder.

A name is a hash of the file that staff gave, so what a name holds never changes. Pictures are WebP, and each
has a thumbnail beside it. Audio keeps its format.
"""

import re
from collections.abc import Iterable
from typing import Annotated

import msgspec

from reader.core.catalogue import Item

PICTURE_SUFFIX = ".webp"
PICTURE_PIXELS, PLAN_PIXELS, LOGO_PIXELS = 1200, 2000, 480
"""The most that the longer side has."""
THUMBNAIL_PIXELS = 240
"""A thumbnail is a square from the picture's middle."""
MEDIA_TYPES = {
    PICTURE_SUFFIX: "image/webp",
    ".mp3": "audio/mpeg",
    ".m4a": "audio/mp4",
    ".aac": "audio/aac",
    ".ogg": "audio/ogg",
    ".wav": "audio/wav",
    ".flac": "audio/flac",
}

_NAME = re.compile(rf"\A[a-z0-9-]+(\.small|\.screen|\.list)?({'|'.join(map(re.escape, MEDIA_TYPES))})\Z")
HASH_DIGITS = 20
_HASHED_NAME = re.compile(rf"[0-9a-f]{{{HASH_DIGITS}}}\.")
MediaName = Annotated[str, msgspec.Meta(pattern=_NAME.pattern)]


def is_media_name(name: str) -> bool:
    """Check a name from a pack or a request with this, before joining it to a folder."""
    return bool(_NAME.match(name))


def is_hashed_name(name: str) -> bool:
    """Whether `init` or `update` made the file. The built-in museum's have plain names."""
    return bool(_HASHED_NAME.match(name))


def thumbnail_name(picture: str) -> str:
    return f"{picture.removesuffix(PICTURE_SUFFIX)}.small{PICTURE_SUFFIX}"


def copy_name(picture: str, size: str) -> str:
    """A picture in a size that only a guide needs: "screen" or "list"."""
    return f"{picture.removesuffix(PICTURE_SUFFIX)}.{size}{PICTURE_SUFFIX}"


def media_names(items: Iterable[Item], others: Iterable[str]) -> set[str]:
    """The files that these items use, thumbnails included, and some `others`, such as plans."""
    contents = [content for item in items for content in item.all_content]
    pictures = {content.picture for content in contents if content.picture}
    names = {*pictures, *map(thumbnail_name, pictures), *(content.audio for content in contents)}
    return set(filter(is_media_name, names.union(others)))
