"""Words for cells of an array. A mask is true in the cells that are meant."""

from collections.abc import Sequence

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.phrases import listed


def cell_name(array: str, index: Sequence[int]) -> str:
    return f"`{array}[{','.join(map(str, index))}]`"


def cells_named(array: str, mask: Array) -> str:
    return listed([cell_name(array, index) for index in np.argwhere(mask).tolist()], most=4)


def region_named(array: str, mask: Array) -> str:
    """A few cells by name, or a block of one plane by its rows and columns."""
    if not mask.any():
        return "no cell"
    sides = [len(np.unique(positions)) for positions in np.nonzero(mask)]
    is_block = mask.sum() == np.prod(sides)
    if mask.ndim == 2 and mask.sum() > 2 and is_block:
        rows, columns = extents(("row", "column"), mask)
        return f"{columns} of {rows}"
    return cells_named(array, mask)


def extents(axes: Sequence[str], mask: Array) -> list[str]:
    """How far the cells reach along each axis: "row 1", "rows 1 to 3", "rows 0 and 2"."""
    texts = []
    for axis, with_repeats in zip(axes, np.nonzero(mask), strict=True):
        positions = np.unique(with_repeats)
        first, last = positions[0], positions[-1]
        if first == last:
            texts.append(f"{axis} {first}")
        elif last - first + 1 == len(positions):
            texts.append(f"{axis}s {first} to {last}")
        else:
            texts.append(f"{axis}s {listed(positions)}")
    return texts
