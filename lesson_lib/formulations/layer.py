"""What the four formulations have in common: every check, and none of the arithmetic."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib.core.arrays import (
    Array,
    Shape,
    as_numbers,
    as_shaped,
    float_type,
    from_nchw,
    kernel_type,
    result_type,
    to_nchw,
)
from lesson_lib.core.geometry import Windows, place_windows
from lesson_lib.core.spec import PoolSpec, check_spec


class _Pass(NamedTuple):
    """What a training forward pass leaves behind."""

    windows: Windows
    y_shape: Shape
    dx_type: np.dtype
    kept: Any


class Layer(ABC):
    """A pooling layer. Subclasses see only checked (batch, channels, height, width) arrays."""

    def __init__(self, spec: PoolSpec) -> None:
        self._spec = check_spec(spec)
        self._last: _Pass | None = None

    @property
    def spec(self) -> PoolSpec:
        return self._spec

    def forward(self, x: ArrayLike, training: bool = True) -> Array:
        """Pool x, which has 2, 3 or 4 axes. With `training=False`, keep nothing for backward."""
        self._last = None
        x = as_numbers(x, "x")
        spec = self.spec
        windows = place_windows(spec, *x.shape)
        windows.check_result_size(x.size // (windows.rows.length * windows.cols.length))
        y_type = result_type(x.dtype, spec.mode)
        values = to_nchw(self._convert(x, kernel_type(y_type)), spec.layout)
        y, kept = self._forward(values, windows, training)
        y = self._convert(from_nchw(y, x.ndim, spec.layout, y.dtype), y_type)
        if training:
            self._last = _Pass(windows, y.shape, float_type(x.dtype), kept)
        return y

    def backward(self, dy: ArrayLike) -> Array:
        """Turn dy, shaped like y, into a fresh dx, shaped like x."""
        if self._last is None:
            raise RuntimeError("backward needs a forward pass. Call forward(x, training=True).")
        windows, y_shape, dx_type, kept = self._last
        dy = as_shaped(dy, "dy", y_shape)
        layout = windows.spec.layout
        dx = self._backward(to_nchw(self._convert(dy, kernel_type(dx_type)), layout), kept, windows)
        return self._convert(from_nchw(dx, dy.ndim, layout, dx.dtype), dx_type)

    @property
    def indices(self) -> Array | None:
        """Each winner's row * width + column, shaped like y; -1 where zero padding won.

        None unless the last forward pass was a max, in training.
        """
        if self._last is None or self.spec.mode != "max":
            return None
        windows, y_shape, _, kept = self._last
        indices = self._indices(kept, windows).copy()  # backward trusts the original
        return from_nchw(indices, len(y_shape), self.spec.layout, np.dtype(np.int64))

    @property
    def kept(self) -> Any:
        """Whatever this formulation holds for its backward pass: to look at, not to change."""
        return None if self._last is None else self._last.kept

    @property
    def kept_bytes(self) -> int:
        """The size of the arrays in `kept`, with eight bytes for each loose number."""
        return sum(getattr(item, "nbytes", 8) for item in _numbers_in(self.kept, {}))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.spec!r})"

    def _convert(self, array: Array, dtype: np.dtype) -> Array:
        return array.astype(dtype, copy=False)

    @abstractmethod
    def _forward(self, x: Array, windows: Windows, training: bool) -> tuple[Array, Any]:
        """Return y, and what to keep for the other two methods."""

    @abstractmethod
    def _backward(self, dy: Array, kept: Any, windows: Windows) -> Array: ...

    @abstractmethod
    def _indices(self, kept: Any, windows: Windows) -> Array: ...


def arrays_in(kept: object) -> list[Array]:
    return [item for item in _numbers_in(kept, {}) if isinstance(item, np.ndarray) and item.size]


def _numbers_in(kept: Any, seen: dict[int, Any]) -> Iterator[Any]:
    """Each array and number in whatever a backend keeps. The geometry is not its own."""
    if isinstance(kept, int | float | np.generic):
        yield kept
    elif id(kept) not in seen and not isinstance(kept, Windows | PoolSpec | ModuleType | type):
        seen[id(kept)] = kept
        if isinstance(kept, np.ndarray) and kept.dtype != object:
            yield kept
            return
        if isinstance(kept, tuple | list | set | deque | dict | np.ndarray):
            parts = kept.values() if isinstance(kept, dict) else getattr(kept, "flat", kept)
        else:
            names = [*getattr(kept, "__dict__", ()), *getattr(kept, "__slots__", ())]
            parts = [getattr(kept, name, None) for name in names]
        for part in parts:
            yield from _numbers_in(part, seen)
