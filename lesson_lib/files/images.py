"""Pictures, as arrays that are ready to pool. Only reading a file needs Pillow."""

import os
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.core.limits import check_limit
from lesson_lib.files.bundled import ASSETS

BUNDLED = ("camera", "brick", "chelsea", "text")


def load_image(source: str | os.PathLike[str] | bytes | bytearray | memoryview) -> Array:
    """Read a picture from a path or from bytes, or a bundled one by its name.

    The result is uint8, in sRGB and upright, with anything transparent laid over white: (H, W)
    for a grey file, and (H, W, 3) for a colour one, which pools with layout="NHWC".

    >>> load_image("camera").shape, load_image("chelsea").shape
    ((512, 512), (300, 451, 3))
    """
    if isinstance(source, bytes | bytearray | memoryview):
        return _read(BytesIO(source), "this file")
    cure = f"Use a path, a file's bytes, or one of {', '.join(map(repr, BUNDLED))}."
    if not isinstance(source, str | os.PathLike):
        raise TypeError(f"an image cannot be loaded from {type(source).__name__}. {cure}")
    if isinstance(source, str) and source.strip().lower() in BUNDLED:
        return _bundled(source.strip().lower())
    path = Path(os.path.expanduser(source))
    if not path.is_file():
        raise FileNotFoundError(f"there is no file {os.fspath(source)!r}. {cure}")
    with path.open("rb") as file:
        return _read(file, path.name)


def _bundled(name: str) -> Array:
    with np.load(ASSETS / "photos.npz") as photos:
        pixels = photos[name]
    _check_size(*pixels.shape[:2])
    return pixels


def _read(file: BinaryIO, name: str) -> Array:
    try:
        from lesson_lib.files.image_formats import open_image, pixels_of
    except ImportError:
        cure = f"Install the course on your computer, or use one of {', '.join(BUNDLED)}."
        raise ValueError(f"reading {name} needs Pillow, which is not here. {cure}") from None
    image = open_image(file, name)
    _check_size(image.height, image.width)
    return pixels_of(image, name)


def _check_size(height: int, width: int) -> None:
    check_limit("image_pixels", width * height, f"a {width} x {height} image", "Use a smaller copy")
