"""Turns a photograph or a scan into one for a phone: upright, small, in sRGB and without metadata."""

import io
from contextlib import suppress
from pathlib import Path

from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from reader.media import THUMBNAIL_PIXELS
from tools.setup.sources import UnusableFileError

# Pillow knows more, but hands some of them to other programs.
_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "GIF", "BMP")
_QUALITY = 80


def prepare(source: Path, pixels: int) -> Image.Image:
    """The picture, with at most `pixels` on its longer side."""
    try:
        with Image.open(source, formats=_FORMATS) as opened:
            scale = pixels / max(opened.size)
            # A large JPEG is then decoded at a fraction of its size, which is several times quicker.
            opened.draft(None, (max(1, int(opened.width * scale)), max(1, int(opened.height * scale))))
            picture = _on_white(ImageOps.exif_transpose(opened))
            picture.thumbnail((pixels, pixels), Image.Resampling.LANCZOS)
            picture = _in_srgb(picture, opened.info.get("icc_profile"))
    except UnidentifiedImageError:
        raise UnusableFileError(
            "is not a JPEG, PNG, WebP, TIFF, GIF or BMP picture. Save it as one"
        ) from None
    except Image.DecompressionBombError:
        raise UnusableFileError("has too many pixels. Save a smaller copy") from None
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise UnusableFileError(f"is damaged ({error})") from None
    picture.info.clear()
    return picture


def thumbnail(picture: Image.Image) -> Image.Image:
    side = min(THUMBNAIL_PIXELS, *picture.size)
    return ImageOps.fit(picture, (side, side), Image.Resampling.LANCZOS)


def encode(picture: Image.Image) -> bytes:
    data = io.BytesIO()
    picture.save(data, "WEBP", quality=_QUALITY, method=2)
    return data.getvalue()


def _on_white(picture: Image.Image) -> Image.Image:
    """Eight bits a channel, and nothing transparent: black lines on nothing would vanish on a dark screen."""
    if picture.mode.startswith("I"):
        # `convert` would turn every grey above 255 of 65,535 white.
        return picture.convert("I").point(lambda grey: grey / 257).convert("L")
    if picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    return picture if picture.mode in ("L", "RGB", "CMYK") else picture.convert("RGB")


def _in_srgb(picture: Image.Image, profile: bytes | None) -> Image.Image:
    if profile:
        # A profile that is damaged, or is for another kind of picture, is ignored, as browsers do.
        with suppress(ImageCms.PyCMSError):
            srgb = ImageCms.createProfile("sRGB")
            picture = (
                ImageCms.profileToProfile(picture, io.BytesIO(profile), srgb, outputMode="RGB") or picture
            )
    return picture.convert("RGB")
