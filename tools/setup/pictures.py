"""Turns a photograph, a scan or a drawing into a picture for a phone: upright, small, sRGB, no metadata."""

import io
import warnings
from collections.abc import Callable
from contextlib import nullcontext, suppress
from functools import lru_cache
from pathlib import Path
from threading import Lock

import numpy as np
import pi_heif
from PIL import ExifTags, Image, ImageCms, ImageOps, ImageStat, TiffImagePlugin, UnidentifiedImageError

from reader.media import THUMBNAIL_PIXELS
from tools.setup import drawings
from tools.setup.sources import UnusableFileError

MOST_MEGAPIXELS = 178
"""Pillow's own limit."""
# Pillow knows more, but hands some of them to other programs.
_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "GIF", "BMP", "AVIF", "HEIF", "JPEG2000")
_NEAR_ENOUGH = 5 / 6
"""A JPEG decodes directly to a half, a quarter or an eighth. One of those this near needs no resizing."""
_BAND_PIXELS = 2_000_000
_HUGE_PIXELS = 30_000_000
_ONE_HUGE_AT_A_TIME = Lock()
# A deep grey scan does not say which value is white. It is the first of these that its lightest point allows.
_WHITES = (1, 2**8 - 1, 2**10 - 1, 2**12 - 1, 2**16 - 1, 2**31 - 1, 2**32 - 1)
_OVERSHOOT = 4
"""A floating-point scan's highlights can be this many times its white of 1."""
_LIGHT_LOGO, _DARK_GROUND = 215, "#222222"

# About large scans and odd metadata, which staff can do nothing with. They name no file.
warnings.filterwarnings("ignore", module=r"PIL\.")
pi_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)


def prepare(source: Path, pixels: int, page: int = 1) -> Image.Image:
    """The picture, with at most `pixels` on its longer side. It is RGB or, if partly transparent, RGBA."""
    if drawing := drawings.render(source, pixels, page):
        return drawing
    try:
        with Image.open(source, formats=_FORMATS) as opened:
            opened.draft(None, _fitted(opened.size, int(pixels * _NEAR_ENOUGH)))
            with _ONE_HUGE_AT_A_TIME if opened.width * opened.height > _HUGE_PIXELS else nullcontext():
                opened.load()
                picture = _reduced(opened, pixels)
                orientation = opened.getexif().get(ExifTags.Base.Orientation, 1)
                profile = opened.info.get("icc_profile")
                opened.close()
    except UnidentifiedImageError:
        raise UnusableFileError(
            "is not a JPEG, PNG, HEIC, AVIF, WebP, TIFF, GIF, BMP, SVG or PDF picture. Save it as one"
        ) from None
    except Image.DecompressionBombError:
        raise UnusableFileError(f"has over {MOST_MEGAPIXELS} megapixels. Save a smaller copy") from None
    except MemoryError:
        raise UnusableFileError("is too large for this computer's memory. Save a smaller copy") from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        raise UnusableFileError(f"is damaged ({str(error).strip()})") from None
    picture = _in_srgb(shrunk(picture, pixels), profile)
    picture.info.clear()
    picture.getexif()[ExifTags.Base.Orientation] = orientation
    ImageOps.exif_transpose(picture, in_place=True)
    return picture


def shrunk(picture: Image.Image, pixels: int) -> Image.Image:
    """Pillow's own `thumbnail` can leave a thin strip with no pixels."""
    return picture.resize(_fitted(picture.size, pixels)) if max(picture.size) > pixels else picture


def on_ground(picture: Image.Image, colour: str = "white") -> Image.Image:
    """Nothing transparent: black lines on nothing would vanish on a dark screen."""
    if picture.mode != "RGBA":
        return picture
    return Image.alpha_composite(Image.new("RGBA", picture.size, colour), picture).convert("RGB")


def as_logo(picture: Image.Image) -> Image.Image:
    """Logos are shown on white, so a white one gets a ground of its own."""
    if picture.mode != "RGBA":
        return picture
    drawn = ImageStat.Stat(picture.convert("L"), picture.getchannel("A"))
    is_light = drawn.count[0] and drawn.mean[0] > _LIGHT_LOGO
    return on_ground(picture, _DARK_GROUND) if is_light else picture


def thumbnail(picture: Image.Image) -> Image.Image:
    side = min(picture.size)
    left, top, pixels = (picture.width - side) // 2, (picture.height - side) // 2, min(THUMBNAIL_PIXELS, side)
    return picture.resize((pixels, pixels), box=(left, top, left + side, top + side), reducing_gap=1)


def encode(picture: Image.Image, quality: int = 78, effort: int = 0) -> bytes:
    """An `effort` of 2 gives a sixth fewer bytes than 0, in one and a half times as long."""
    data = io.BytesIO()
    picture.save(data, "WEBP", quality=quality, method=effort)
    return data.getvalue()


def _fitted(size: tuple[int, int], pixels: int) -> tuple[int, int]:
    scale = pixels / max(size)
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _reduced(opened: Image.Image, pixels: int) -> Image.Image:
    """Eight bits a channel, and one to two times as large as wanted.

    It goes band by band, since each conversion of a whole scan would take as much memory again.
    """
    convert, factor = _converter(opened), max(1, max(opened.size) // pixels)
    rows = max(1, _BAND_PIXELS // opened.width // factor) * factor
    bands = [
        convert(opened.crop((0, top, opened.width, min(top + rows, opened.height)))).reduce(factor)
        for top in range(0, opened.height, rows)
    ]
    if len(bands) == 1:
        return bands[0]
    whole = Image.new(bands[0].mode, (bands[0].width, sum(band.height for band in bands)))
    for at, band in enumerate(bands):
        whole.paste(band, (0, at * rows // factor))
    return whole


def _converter(opened: Image.Image) -> Callable[[Image.Image], Image.Image]:
    if not opened.mode.startswith(("I", "F")):
        mode = "RGBA" if opened.has_transparency_data else opened.mode
        mode = "L" if mode == "1" else mode if mode in ("L", "CMYK", "RGBA") else "RGB"
        return lambda band: band if band.mode == mode else band.convert(mode)

    # Pillow would turn every grey above 255 white, and overlooks that white can be zero in such a TIFF.
    tags = getattr(opened, "tag_v2", {})
    is_negative = tags.get(TiffImagePlugin.PHOTOMETRIC_INTERPRETATION) == 0
    is_unsigned = opened.mode == "I" and tags.get(TiffImagePlugin.SAMPLEFORMAT, (1,)) == (1,)

    def values(band: Image.Image) -> np.ndarray:
        array = np.asarray(band)
        return np.nan_to_num((array.view(np.uint32) if is_unsigned else array).astype(np.float32), posinf=0)

    lightest = float(values(opened.resize(_fitted(opened.size, 1000), Image.Resampling.NEAREST)).max())
    white = 1 if lightest <= _OVERSHOOT else next((top for top in _WHITES if lightest <= top + 1), lightest)

    def convert(band: Image.Image) -> Image.Image:
        grey = (values(band).clip(0, white) * (255 / white)).round().astype(np.uint8)
        return Image.fromarray(255 - grey if is_negative else grey)

    return convert


def _in_srgb(picture: Image.Image, profile: bytes | None) -> Image.Image:
    mode = "RGBA" if picture.mode == "RGBA" else "RGB"
    if isinstance(profile, bytes) and (transform := _to_srgb(profile, picture.mode, mode)):
        return transform.apply(picture)
    return picture if picture.mode == mode else picture.convert(mode)


@lru_cache(16)
def _to_srgb(profile: bytes, mode: str, to_mode: str) -> ImageCms.ImageCmsTransform | None:
    """A profile that is damaged, or is for another kind of picture, is ignored, as browsers do."""
    with suppress(ImageCms.PyCMSError, OSError):
        source = ImageCms.getOpenProfile(io.BytesIO(profile))
        if not ImageCms.getProfileDescription(source).startswith("sRGB"):
            # Its cache of one pixel can't be shared between threads.
            srgb, flags = ImageCms.createProfile("sRGB"), ImageCms.Flags.NOCACHE
            return ImageCms.buildTransform(source, srgb, mode, to_mode, flags=flags)
    return None
