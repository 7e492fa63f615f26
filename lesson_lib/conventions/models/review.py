"""What is worth knowing about one pooling of a model."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product

import numpy as np

from lesson_lib.conventions.comparison import default_call
from lesson_lib.conventions.models.layer import ModelLayer
from lesson_lib.conventions.spellings import meaning
from lesson_lib.conventions.systems import ALL
from lesson_lib.conventions.translation import call_for, closest_spelling, to_framework
from lesson_lib.core.fields import NO_PADDING
from lesson_lib.core.geometry import Axis, Windows, place_windows
from lesson_lib.core.spec import PoolSpec

TARGETS = ("pytorch", "keras", "onnx", "flax")
STEP_BY_WINDOW = [name for name in TARGETS if default_call(name, "max", 2)[1].stride == (2, 2)]
ENDS = {"row": ("top", "bottom"), "column": ("left", "right"), "step": ("start", "end")}
EASY_TO_FORGET = ("ceil_mode", "count_include_pad", "divisor_override")
MOST_LISTED = 4
LONGEST_AXIS = 500_000  # a longer one gets only the remarks that hold at any size


def remarks(layer: ModelLayer) -> list[str]:
    """Return sentences on unread cells, overlap, asymmetric padding, and porting the layer.

    >>> from lesson_lib.conventions import read_model
    >>> layers = read_model("[maxpool]\\nsize=2\\nstride=2\\npadding=0", input_shape=(1, 1, 5, 4))
    >>> remarks(layers["maxpool 0"])[0]
    'No window reads the last row (4).'
    """
    plane = layer.plane
    placed = None
    axes = {}
    if plane and max(plane) <= LONGEST_AXIS:
        placed = place_windows(layer.spec, *plane)
        axes = (
            {"step": placed.cols}
            if layer.is_signal
            else {"row": placed.rows, "column": placed.cols}
        )
    on_windows = [_unread(axes), _overlap(layer.spec, axes), _asymmetric(layer.spec, axes)]
    sentences = [sentence for sentence in on_windows if sentence]
    return [*sentences, *_ports(layer, placed), *_default_stride(layer, placed)]


def _readers(axis: Axis) -> np.ndarray:
    """How many windows read each position."""
    counts = np.zeros(axis.length, int)
    for cells in axis.slices:
        counts[cells] += 1
    return counts


def _unread(axes: dict[str, Axis]) -> str | None:
    parts = []
    for word, axis in axes.items():
        unread = np.flatnonzero(_readers(axis) == 0).tolist()
        if unread == [axis.length - 1]:
            parts.append(f"the last {word} ({unread[0]})")
        elif len(unread) > MOST_LISTED:
            parts.append(f"{len(unread)} of the {axis.length} {word}s")
        elif unread:
            noun = word if len(unread) == 1 else f"{word}s"
            parts.append(f"{noun} {', '.join(map(str, unread))}")
    return f"No window reads {' or '.join(parts)}." if parts else None


def _overlap(spec: PoolSpec, axes: dict[str, Axis]) -> str | None:
    if axes:
        most = np.prod([_readers(axis).max() for axis in axes.values()])
        return f"Windows overlap: up to {most} read one cell." if most > 1 else None
    for size, stride, dilation in zip(spec.pool_size, spec.stride, spec.dilation, strict=True):
        # The nearest two windows that can share a cell are lcm(stride, dilation) cells apart.
        if math.lcm(stride, dilation) <= (size - 1) * dilation:
            return "Windows overlap: the stride is less than the window."
    return None


def _asymmetric(spec: PoolSpec, axes: dict[str, Axis]) -> str | None:
    sides = {word: (axis.before, axis.after) for word, axis in axes.items()}
    if not axes and not isinstance(spec.padding, str):
        sides = dict(zip(ENDS, spec.padding, strict=False))
    parts = [
        f"{before} at the {ENDS[word][0]} and {after} at the {ENDS[word][1]}"
        for word, (before, after) in sides.items()
        if before != after
    ]
    return f"Padding is asymmetric: {', '.join(parts)}." if parts else None


def _ports(layer: ModelLayer, placed: Windows | None) -> Iterator[str]:
    """Say only what needs care. A change of layout, or of the rule for ties, is routine."""
    if layer.spec.output_size == (1, 1) and layer.spec.mode != "pnorm":
        return  # a mean or a max over two axes, which every system has
    for system in TARGETS:
        if system == layer.system:
            continue
        spec = replace(layer.spec, layout=ALL[system].layout, ties="first")
        if note := _port(spec, system, placed, layer.is_signal):
            yield f"In {ALL[system].title}: {note}"


def _port(spec: PoolSpec, system: str, placed: Windows | None, is_signal: bool) -> str | None:
    """What needs care when `spec` is written in `system`, if anything does."""
    closest, obstacles = closest_spelling(spec, ALL[system])
    where = " on one row" if is_signal else ""
    if not obstacles:
        call = _call_with_needed_settings(closest, system, placed)
        return f"it needs {call}{where}" if call else None
    if placed and spec.border == "skip":
        for other in _alike_at_this_size(spec, placed):
            with suppress(ValueError):  # the system has no call for this one either
                call = to_framework(other, system)
                return f"at this size, but not at every size, it is {call}{where}"
    has_only_named_padding = ALL[system].padding is None
    trap = ""
    if placed and has_only_named_padding and _same_would_shift(placed):
        trap = ", and padding='same' gives the right shape from shifted windows"
    return f"no single call matches{trap}. {obstacles[0]}"


def _call_with_needed_settings(spec: PoolSpec, system: str, placed: Windows | None) -> str | None:
    """The call, if leaving out one of the settings that are easy to forget changes a number."""
    op, arguments = call_for(spec, system)
    is_needed = False
    for name in EASY_TO_FORGET:
        if name not in arguments:
            continue
        without = ALL[system].read(op, arguments | {name: None})
        if meaning(without) == meaning(spec):
            del arguments[name]
        elif not (placed and _same_windows(placed, without)):
            is_needed = True
    return ALL[system].source(op, arguments) if is_needed else None


def _alike_at_this_size(spec: PoolSpec, placed: Windows) -> Iterator[PoolSpec]:
    """Specs that put the same windows, with the same divisors, on an input of this size."""
    axes = placed.rows, placed.cols
    if placed.output_shape == (1, 1):
        whole = replace(PoolSpec(spec.mode, output_size=1), p=spec.p, layout=spec.layout)
        if _same_windows(placed, whole):
            yield whole
    if spec.output_size is not None:
        size = [int(axis.spans["taps"][0]) for axis in axes]
        stride = [max(1, axis.length // axis.count) for axis in axes]
        spec = replace(spec, output_size=None, pool_size=size, stride=stride)
    before = [axis.before for axis in axes]
    reached = [(axis.before, max(0, _end(axis) - axis.length)) for axis in axes]
    for padding, ceil_mode in product((NO_PADDING, "same", before, reached), (False, True)):
        other = replace(spec, padding=padding, ceil_mode=ceil_mode)
        if _same_windows(placed, other):
            yield other


def _end(axis: Axis) -> int:
    """The position just after the last window. Adaptive bins never go past the input."""
    if axis.bins is not None:
        return 0
    return (axis.count - 1) * axis.stride - axis.before + axis.extent


def _same_windows(one: Windows, spec: PoolSpec) -> bool:
    try:
        other = place_windows(spec, *one.input_shape)
    except ValueError:  # no window fits
        return False
    if one.rows.slices != other.rows.slices or one.cols.slices != other.cols.slices:
        return False
    return one.spec.mode != "avg" or np.array_equal(one.divisors, other.divisors)


def _same_would_shift(placed: Windows) -> bool:
    """A common mistake: 'same' in place of a number, which no check of shapes can catch."""
    if placed.spec.output_size is not None or placed.spec.dilation != (1, 1):
        return False  # Keras has neither
    same = place_windows(replace(placed.spec, padding="same", ceil_mode=False), *placed.input_shape)
    moved = (same.rows.before, same.cols.before) != (placed.rows.before, placed.cols.before)
    return moved and same.output_shape == placed.output_shape


def _default_stride(layer: ModelLayer, placed: Windows | None) -> Iterator[str]:
    """A stride that the source may have left out, and that another system would fill in wrongly."""
    spec = layer.spec
    has_one_window = placed and placed.output_shape == (1, 1)
    if spec.output_size is None and spec.pool_size != (1, 1) and not has_one_window:
        if layer.system in STEP_BY_WINDOW and spec.stride == spec.pool_size:
            yield "In ONNX and Flax: give the stride, or it is 1."
        elif layer.system not in STEP_BY_WINDOW and spec.stride == (1, 1):
            yield "In PyTorch and Keras: give the stride of 1, or it is the window's size."
