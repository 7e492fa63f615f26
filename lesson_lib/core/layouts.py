"""Whether a layout was stated, and the arrays that must not be pooled without one."""

from collections.abc import Sequence

SMALLEST_PHOTO = 16  # rows and columns; a smaller array is as likely to be feature maps


class AssumedLayout(str):
    """A layout that nobody stated. It equals the plain word, and survives a copy or a pickle."""


ASSUMED_NCHW = AssumedLayout("NCHW")


def is_stated(layout: str) -> bool:
    return not isinstance(layout, AssumedLayout)


def looks_like_photo(shape: Sequence[int]) -> bool:
    """Whether `shape` is (height, width, colours), or a batch of those: grey, RGB or RGBA.

    >>> looks_like_photo((300, 451, 3)), looks_like_photo((64, 28, 28, 1))
    (True, True)
    >>> looks_like_photo((3, 300, 451)), looks_like_photo((512, 4, 4))
    (False, False)
    """
    return len(shape) in (3, 4) and shape[-1] in (1, 3, 4) and min(shape[-3:-1]) >= SMALLEST_PHOTO


def check_layout(shape: Sequence[int], layout: str) -> None:
    """Refuse to read a photo as channels first, unless that was asked for."""
    if looks_like_photo(shape) and not is_stated(layout):
        photos = "a photo" if len(shape) == 3 else "a batch of photos"
        raise ValueError(
            f"x of shape {tuple(shape)} looks like {photos}, with the channels last, and no layout "
            'was stated. Use layout="NHWC" to pool each channel by itself. If the channels do '
            'come first, use layout="NCHW".'
        )
