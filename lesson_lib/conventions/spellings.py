"""Different specs can compute the same thing, and a system may have words for only one of them.

At stride 1, `same` is a fixed padding. Ceil mode is often just more padding after the data.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import product
from typing import NamedTuple, TypeVar

from lesson_lib.core.fields import Pair
from lesson_lib.core.geometry import Axis, named_padding
from lesson_lib.core.spec import PoolSpec


class Margin(NamedTuple):
    """The cells that the windows may cover around x, along one axis."""

    before: int
    after: int
    overhang: int = 0  # how far ceil mode's last window can go beyond the padding


Item = TypeVar("Item")
Placement = tuple[str | list[int] | list[Pair] | tuple[Pair, Pair], bool]  # padding and ceil mode


@lru_cache(maxsize=256)  # a model repeats its poolings, and each is asked for in several systems
def spellings(spec: PoolSpec) -> tuple[PoolSpec, ...]:
    """The specs that give the same y and dx as `spec` on every x, the closest first."""
    spec = _without_idle_settings(spec)
    if spec.padding == "full" and (margins := _margins(spec)):  # no other system has the word
        spec = replace(spec, padding=[(margin.before, margin.after) for margin in margins])
    divisors = (spec.divisor, "real", "padded", "window") if spec.mode == "avg" else ["real"]
    borders = (spec.border, "skip")
    candidates = _distinct(
        replace(spec, padding=padding, ceil_mode=ceil_mode, divisor=divisor, border=border)
        for (padding, ceil_mode), divisor, border in product(
            _placements(spec), _distinct(divisors), _distinct(borders)
        )
    )
    wanted = meaning(spec)
    return tuple(candidate for candidate in candidates if meaning(candidate) == wanted)


def _distinct(items: Iterable[Item]) -> list[Item]:
    return list(dict.fromkeys(items))


def _without_idle_settings(spec: PoolSpec) -> PoolSpec:
    """Put back the default of each setting that changes nothing in this spec."""
    sizes_and_dilations = zip(spec.pool_size, spec.dilation, strict=True)
    dilations = [dilation if size > 1 else 1 for size, dilation in sizes_and_dilations]
    spec = replace(spec, dilation=dilations)
    if spec.mode != "max":
        spec = replace(spec, border="skip", ties="first")
    if spec.mode != "avg":
        spec = replace(spec, divisor="real")
    return spec


def _placements(spec: PoolSpec) -> list[Placement]:
    """The paddings and ceil modes that may put the windows in the same places."""
    placements: list[Placement] = [(spec.padding, spec.ceil_mode), (spec.padding, False)]
    if spec.output_size is None and (margins := _margins(spec)):
        placements += [
            ([(before, after) for before, after, _ in margins], spec.ceil_mode),
            ([(before, after + overhang) for before, after, overhang in margins], False),
            ([before for before, _, _ in margins], True),
            ("same", False),
            ("same_lower", False),
        ]
    return placements


def meaning(spec: PoolSpec) -> tuple[object, ...]:
    """Where the windows go, and which of their cells count. Equal meanings compute alike."""
    margins = _margins(spec)
    if margins is None:
        overhangs = spec.ceil_mode and not isinstance(spec.padding, str)
        return spec.padding, overhangs, _counted_cells(spec, True, overhangs)
    is_padded = any(margin.before or margin.after for margin in margins)
    overhangs = any(margin.overhang for margin in margins)
    counted = _counted_cells(spec, is_padded, overhangs)
    if counted != "padded":  # no other count tells overhang from padding
        margins = [Margin(before, after + overhang) for before, after, overhang in margins]
    return margins, counted


def _counted_cells(spec: PoolSpec, is_padded: bool, overhangs: bool) -> str | int:
    """The cells of a window that count, as the simplest divisor that counts the same ones."""
    counted = "padded" if spec.border == "zero" else spec.divisor
    if spec.output_size is None and counted == spec.pool_size[0] * spec.pool_size[1]:
        counted = "window"
    if counted == "padded" and not overhangs:
        counted = "window"
    if counted == "padded" and not is_padded:
        counted = "real"
    if counted == "window" and not is_padded and not overhangs:
        counted = "real"
    return counted


def _margins(spec: PoolSpec) -> list[Margin] | None:
    """The margin of each axis, or None if that depends on the size of x."""
    margins = []
    for axis in (0, 1):
        sides = fixed_padding(spec, axis)
        if sides is None:
            return None
        before, after = sides
        window = _window(spec, axis)
        if spec.ceil_mode and after >= window.extent:
            return None
        overhang = 0
        if spec.ceil_mode and spec.padding not in ("same", "same_lower"):
            room = window.extent - 1 - after  # a window must start before the data ends
            overhang = min(window.stride - 1, room)
        margins.append(Margin(before, after, overhang))
    return margins


def _window(spec: PoolSpec, axis: int) -> Axis:
    """The spec's window along one axis, on an input of length 1."""
    return Axis(1, spec.pool_size[axis], spec.stride[axis], spec.dilation[axis])


def fixed_padding(spec: PoolSpec, axis: int) -> Pair | None:
    """Padding that places the spec's windows on every length of this axis, if there is one."""
    if not isinstance(spec.padding, str):
        return spec.padding[axis]
    # A length of 1 gets the most padding. Longer ones lose some, which matters only in front.
    window = _window(spec, axis)
    before, after = named_padding(spec.padding, window)
    if spec.padding == "full" or window.stride == 1 or before == 0:
        return before, after
    return None
