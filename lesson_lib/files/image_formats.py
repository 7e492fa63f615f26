"""From a picture's file to the pixels that a viewer would show, through Pillow."""

import warnings
from contextlib import suppress
from io import BytesIO
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageCms, ImageOps
from PIL.ExifTags import Base as Tag
from PIL.TiffImagePlugin import TiffImageFile

from lesson_lib.core.arrays import Array

FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF", "AVIF")
HEIC_BRANDS = (b"ftyphei", b"ftyphev", b"ftypmif", b"ftypmsf")
COLOUR_SPACES = {"L": "GRAY", "I;16": "GRAY", "RGB": "RGB", "CMYK": "CMYK"}  # by Pillow's mode
WHITE_16_BITS = 65535
EXPORT = "Export it as a JPEG or PNG."


def open_image(file: BinaryIO, name: str) -> Image.Image:
    """Read the file's header, and refuse what Pillow would read wrongly."""
    start = file.read(12)
    try:
        # LIMITS.image_pixels is checked next, so Pillow's warning about the size is not needed.
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(file, formats=FORMATS)
    except Image.DecompressionBombError as error:
        cure = "Use a smaller copy, or raise PIL.Image.MAX_IMAGE_PIXELS."
        raise ValueError(f"{name} is too large. {error} {cure}") from None
    except Exception:  # Pillow has no one error for a bad file
        if start[4:].startswith(HEIC_BRANDS):
            raise ValueError(f"{name} is a HEIC photo. {EXPORT}") from None
        formats = ", ".join(FORMATS)
        raise ValueError(f"{name} is not a readable image ({formats}). {EXPORT}") from None

    if isinstance(image, TiffImageFile):
        if _is_preview(image, start):
            raise ValueError(f"{name} is a raw photo, or starts with a preview. {EXPORT}")
        if image.mode in ("I", "F"):
            raise ValueError(f"{name} has signed or 32-bit pixels. Export it with 8 or 16 bits.")
    return image


def _is_preview(tiff: TiffImageFile, start: bytes) -> bool:
    """Most raw photos are TIFF files. Pillow reads their first picture, which is a preview."""
    is_reduced_copy = tiff.tag_v2.get(Tag.NewSubfileType, 0) & 1 == 1
    is_canon_raw = start[8:11] == b"CR\x02"
    return is_reduced_copy or is_canon_raw or Tag.DNGVersion in tiff.tag_v2


def pixels_of(image: Image.Image, name: str) -> Array:
    """Decode the picture, turn it upright, convert it to sRGB, and lay it over white."""
    try:
        image.load()
    except Exception as error:
        raise ValueError(f"{name} is damaged ({error}). Save or copy it again.") from None
    with suppress(Exception):  # damaged tags, which Pillow writes back after it turns the picture
        ImageOps.exif_transpose(image, in_place=True)
    try:
        colours = _in_srgb(_colours(image), image.info.get("icc_profile"))
    except (OSError, ImageCms.PyCMSError) as error:
        problem = f"has a colour profile that cannot be used ({error})"
        raise ValueError(f"{name} {problem}. Export it in sRGB.") from None
    if not image.has_transparency_data:
        return np.array(colours)
    white = Image.new(colours.mode, colours.size, "white")
    return np.array(Image.composite(colours, white, _opacity(image)))


def _colours(image: Image.Image) -> Image.Image:
    """The picture without its transparency, in one of the modes of COLOUR_SPACES."""
    if image.mode.startswith("I"):
        return _deep_grey(image)
    if image.mode in COLOUR_SPACES:
        return image
    return image.convert("L" if image.mode in ("1", "LA") else "RGB")


def _deep_grey(image: Image.Image) -> Image.Image:
    """Grey from 0 for black to 65,535. Above 8 bits, Pillow gives a TIFF's numbers as stored."""
    grey = np.asarray(image, np.uint32)
    if isinstance(image, TiffImageFile):
        largest = 2 ** image.tag_v2[Tag.BitsPerSample][0] - 1
        grey = grey * WHITE_16_BITS // largest
        zero_is_white = image.tag_v2.get(Tag.PhotometricInterpretation) == 0
        if zero_is_white:
            grey = WHITE_16_BITS - grey
    return Image.fromarray(grey.astype(np.uint16))


def _in_srgb(image: Image.Image, icc_profile: bytes | None) -> Image.Image:
    """The picture with 8 bits, as "L" or "RGB". Without a profile, it is taken to be sRGB."""
    mode = "L" if COLOUR_SPACES[image.mode] == "GRAY" else "RGB"
    if icc_profile:
        own = ImageCms.ImageCmsProfile(BytesIO(icc_profile))
        # An editor may leave a colour profile in a picture that it made grey. Viewers ignore it.
        if own.profile.xcolor_space.strip() == COLOUR_SPACES[image.mode]:
            to_srgb = ImageCms.buildTransform(
                own, ImageCms.createProfile("sRGB"), image.mode, "RGB"
            )
            image = to_srgb.apply(image)
    if image.mode == "I;16":  # `convert` would clip it at 255
        rounded = (np.asarray(image, np.uint32) + 128) // 257
        return Image.fromarray(rounded.astype(np.uint8))
    return image if image.mode == mode else image.convert(mode)


def _opacity(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # one of its 16-bit values means transparent
        return Image.fromarray(np.asarray(image) != image.info["transparency"])
    return image.convert("RGBA").getchannel("A")
