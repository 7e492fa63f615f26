"""A layer that is set up in stages, each of which checks what it can.

1. `set_property` reads each string alone.
2. `spec` checks the properties against each other.
3. `finalize` checks them against the shape of x, and makes the helper tensor.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from lesson_lib.core.arrays import Array, nchw_shape
from lesson_lib.core.fields import whole
from lesson_lib.core.geometry import Windows, place_windows
from lesson_lib.core.rules import needs_x
from lesson_lib.core.spec import PoolSpec
from lesson_lib.formulations.layer import Layer
from lesson_lib.formulations.properties import grammar, kernels
from lesson_lib.jit import in_threads


class Kept(NamedTuple):
    helper: Any
    x: Array | None  # only where the gradient depends on more than the helper


class PropertyPool(Layer):
    """Pooling configured by key=value strings, or by a PoolSpec. The default stride is 1.

    >>> layer = PropertyPool(["pooling=max", "pool_size=2,2 | stride=2,2"])
    >>> layer.forward([[1, 5, 2, 0], [3, 4, 8, 6]])
    array([[5, 8]])
    >>> layer.helper
    array([[[[1, 6]]]])
    """

    def __init__(self, properties: PoolSpec | str | Iterable[str] = ()) -> None:
        self._properties: grammar.Properties = {}
        if isinstance(properties, PoolSpec):
            properties = grammar.unparse(grammar.from_spec(properties))
        self.set_property(properties)

    def set_property(self, properties: str | Iterable[str]) -> None:
        """Set all of these properties or, if one is bad, none. This undoes finalize and forward."""
        self._properties = self._properties | grammar.parse(properties)
        self._checked: PoolSpec | None = None
        self._finalized: Windows | None = None
        self._last = None

    def export(self) -> list[str]:
        """Return strings that rebuild this layer. A word such as `same` stays a word."""
        return grammar.unparse(self._properties)

    @property
    def spec(self) -> PoolSpec:
        if self._checked is None:
            self._checked = grammar.to_spec(self._properties)
        return self._checked

    def finalize(self, shape: Sequence[int]) -> tuple[int, ...]:
        """Get ready for an x of `shape`, and return y's shape. `forward` does this by itself."""
        batch, channels, _, _ = nchw_shape(shape, self.spec.layout)
        self._make_helper(place_windows(self.spec, *shape), batch, channels)
        return self.spec.output_shape(shape)

    def set_batch(self, batch: int) -> None:
        """Resize the helper tensor for this many samples, which clears it."""
        if self._finalized is None:
            raise RuntimeError("there is no helper tensor to resize. Call finalize(x.shape) first.")
        self._make_helper(self._finalized, whole("batch", batch, least=0), self._helper.shape[1])

    @property
    def helper(self) -> Array | None:
        """A read-only (batch, channels, y's height, y's width) entry for each window.

        Max stores the winner's index, and average the divisor. The p-norm adds an axis of two: the
        largest |x|, and the sum of (|x| / largest) ** p. It is None until `finalize`, and zeros
        until a forward pass in training.
        """
        if self._finalized is None:
            return None
        view = self._helper.view()
        view.flags.writeable = False  # backward trusts these indices
        return view

    def __repr__(self) -> str:
        return f"PropertyPool({self.export()})"

    def _make_helper(self, windows: Windows, batch: int, channels: int) -> None:
        windows.check_result_size(batch * channels)
        shape = batch, channels, *windows.output_shape
        is_norm = windows.spec.mode == "pnorm"
        self._helper = np.zeros((*shape, 2)) if is_norm else np.zeros(shape, np.int64)
        self._finalized = windows
        self._last = None

    def _forward(self, x: Array, windows: Windows, training: bool) -> tuple[Array, Any]:
        spec = windows.spec
        height, width = windows.input_shape
        if self._finalized != windows or self._helper.shape[:2] != x.shape[:2]:
            self._make_helper(windows, *x.shape[:2])
        samples = np.ascontiguousarray(x).reshape(*x.shape[:2], height * width)
        y = np.empty(self._helper.shape[:4], x.dtype)
        arrays = [samples, y, self._helper]
        shared = *windows.spans, width, bool(training)
        if spec.mode == "avg":
            in_threads(kernels.pool_average, arrays, *shared)
        elif spec.mode == "pnorm":
            in_threads(kernels.pool_norm, arrays, *shared, spec.p)
        else:
            in_threads(kernels.pool_max, arrays, *shared)
            if spec.border == "zero":
                in_threads(kernels.let_zeros_compete, [y, self._helper], *shared)
        return y, Kept(self.helper, samples.copy() if training and needs_x(spec) else None)

    def _backward(self, dy: Array, kept: Any, windows: Windows) -> Array:
        spec = windows.spec
        helper, x = kept
        height, width = windows.input_shape
        dx = np.zeros((*dy.shape[:2], height * width), dy.dtype)
        arrays = [np.ascontiguousarray(dy), dx, helper]
        shared = *windows.spans, width
        if spec.mode == "avg":
            in_threads(kernels.share_evenly, arrays, *shared)
        elif spec.mode == "pnorm":
            in_threads(kernels.share_by_size, [*arrays, x], *shared, spec.p)
        elif spec.ties == "split":
            in_threads(kernels.share_among_ties, [*arrays, x], *shared, spec.border == "zero")
        else:
            in_threads(kernels.give_to_winner, arrays)
        return dx.reshape(*dy.shape[:2], height, width)

    def _indices(self, kept: Any, windows: Windows) -> Array:
        return kept.helper
