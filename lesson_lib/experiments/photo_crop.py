"""From a photo of any size to the square that a network trained on ImageNet reads."""

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib.core.arrays import Array, as_numbers

SIDE = 224
SHORT_SIDE = 236  # the photo is scaled to this: the model expects to see the middle 95%


def crop(image: ArrayLike, shift: int = 0) -> Array:
    """Scale a photo, and cut out its middle as (224, 224, 3) uint8.

    `shift` moves the scene to the right, by that many of the result's pixels.

    >>> crop(np.full((30, 45), 7, np.uint8)).shape
    (224, 224, 3)
    """
    photo = _as_photo(image)
    height, width, _ = photo.shape
    step = min(height, width) / SHORT_SIDE
    rows, row_weights = _resampling(height, step, 0)
    cols, col_weights = _resampling(width, step, shift)
    colours = [
        row_weights @ colour @ col_weights.T for colour in photo[rows, cols].transpose(2, 0, 1)
    ]
    square = np.stack(colours, axis=-1).round().clip(0, 255).astype(np.uint8)
    return np.broadcast_to(square, (SIDE, SIDE, 3)).copy()


def _as_photo(image: ArrayLike) -> Array:
    photo = as_numbers(image, "the photo")
    if photo.size == 0 or photo.ndim < 2 or photo.shape[2:] not in [(), (1,), (3,)]:
        raise ValueError(
            f"the photo has shape {photo.shape}. Use (H, W) for grey or (H, W, 3) for colour, "
            "as load_image gives."
        )
    low, high = photo.min(), photo.max()
    if not 0 <= low <= high <= 255 or (photo.dtype.kind in "bf" and 0 < high <= 1):
        raise ValueError(
            f"the photo's pixels run from {low:g} to {high:g}. Scale them so that black is 0 and "
            "white is 255."
        )
    return np.atleast_3d(photo)


def _resampling(length: int, step: float, shift: int) -> tuple[slice, Array]:
    """Along one axis: the pixels that are read, and each new pixel's bicubic weights on them."""
    centres = (length - 1) / 2 + (np.arange(SIDE) - (SIDE - 1) / 2 - shift) * step
    centres = centres.clip(0, length - 1)  # past the photo's edge, its last pixel repeats
    reach = max(step, 1)  # shrinking must blur as well, or fine detail would alias
    first = max(int(centres[0] - 2 * reach), 0)
    stop = min(int(centres[-1] + 2 * reach) + 1, length)
    distances = np.abs(np.arange(first, stop) - centres[:, np.newaxis]) / reach
    weights = np.where(
        distances < 1,
        np.polyval([1.5, -2.5, 0, 1], distances),
        np.polyval([-0.5, 2.5, -4, 2], np.minimum(distances, 2)),
    )
    return slice(first, stop), weights / weights.sum(axis=1, keepdims=True)
