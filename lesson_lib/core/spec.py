"""What to compute: one description of a pooling, checked when it is made."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, asdict, dataclass, replace
from typing import Any

from lesson_lib.core import fields
from lesson_lib.core.arrays import nchw_shape, shape_like
from lesson_lib.core.axes import Axis, check_axes, named_padding
from lesson_lib.core.fields import LARGEST, Pair
from lesson_lib.core.layouts import ASSUMED_NCHW, check_layout, is_stated, looks_like_photo

Size = Any  # given as one int or as a (rows, columns) pair, and stored as a pair
SLIDING_FIELDS = ("pool_size", "stride", "padding", "dilation", "ceil_mode")
FORMAT_VERSION = 1


@dataclass(frozen=True, repr=False)
class PoolSpec:
    """A pooling: how each window is reduced, and where the windows go.

    Sizes are an int or a (rows, columns) pair. They are stored as pairs, with a missing stride
    filled in from the pool size, so two spellings of one pooling compare equal.

    >>> spec = PoolSpec("max", pool_size=3, stride=2, padding=1)
    >>> spec.output_shape((8, 64, 112, 112))
    (8, 64, 56, 56)
    >>> PoolSpec.from_dict(spec.to_dict()) == spec
    True
    """

    mode: str = "max"  # or "avg" or "pnorm"
    pool_size: Size = 2
    stride: Size = None
    padding: Size = 0  # stored as ((top, bottom), (left, right)), or as a word such as "same"
    _: KW_ONLY
    dilation: Size = 1
    ceil_mode: bool = False
    output_size: Size = None  # adaptive pooling, in place of the five fields above
    border: str = "skip"  # or "zero": padding competes in a max
    divisor: str | int = "real"  # what an average counts; or "padded", "window" or a number
    ties: str = "first"  # or "split": where a max's gradient goes
    p: float = 2  # the norm's exponent
    layout: str = ASSUMED_NCHW  # or "NHWC". A photo is refused unless one of the two is stated

    def __post_init__(self) -> None:
        if self.stride is None:
            object.__setattr__(self, "stride", self.pool_size)  # the class is frozen
        for name, check in fields.CHECKS.items():
            object.__setattr__(self, name, check(getattr(self, name)))
        if any(d * (k - 1) >= LARGEST for k, d in zip(self.pool_size, self.dilation, strict=True)):
            raise ValueError(
                f"pool_size={self.pool_size} with dilation={self.dilation} spans more than "
                f"{LARGEST:,} cells. Use a smaller window or dilation."
            )
        if self.output_size is not None:
            for name, value in changed_fields(self).items():
                if name in SLIDING_FIELDS:
                    raise clash(f"output_size={self.output_size}", f"{name}={value!r}")

    def output_shape(self, shape: Sequence[int]) -> tuple[int, ...]:
        """Return the shape of y for an x of `shape`, which has 2, 3 or 4 axes."""
        batch, channels, _, _ = nchw_shape(shape, self.layout)
        check_layout(shape, self.layout)
        rows, cols = axes_for(self, shape)
        return shape_like((batch, channels, rows.count, cols.count), len(shape), self.layout)

    def to_dict(self) -> dict[str, Any]:
        """Return the fields, and the format's version, in plain JSON types."""
        saved = {"version": FORMAT_VERSION} | asdict(self)
        if not is_stated(self.layout):
            del saved["layout"]  # writing it would state it
        return json.loads(json.dumps(saved))

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "PoolSpec":
        """Rebuild a spec from `to_dict`. A missing field takes its default."""
        if not isinstance(saved, Mapping):
            raise TypeError(f"{saved!r} is not a saved spec. Pass the dict that to_dict gave.")
        settings = dict(saved)
        if (version := settings.pop("version", FORMAT_VERSION)) != FORMAT_VERSION:
            raise ValueError(
                f"this spec has format version {version!r}, and this release reads version "
                f"{FORMAT_VERSION}. Upgrade pooling-lessons."
            )
        names = list(fields.CHECKS)
        return cls(**{fields.word("field", name, names): value for name, value in settings.items()})

    def __repr__(self) -> str:
        size = {} if self.output_size else {"pool_size": shortest(self.pool_size)}  # even if 2
        changed = size | changed_fields(self)
        mode = changed.pop("mode", "max")
        arguments = [repr(mode), *(f"{name}={value!r}" for name, value in changed.items())]
        return f"PoolSpec({', '.join(arguments)})"


def with_layout_for(spec: PoolSpec, shape: Sequence[int]) -> PoolSpec:
    """Return `spec` with a stated layout: its own if it has one, and otherwise the one x suggests.

    >>> with_layout_for(PoolSpec("max", 2), (300, 451, 3))
    PoolSpec('max', pool_size=2, layout='NHWC')
    """
    if is_stated(check_spec(spec).layout):
        return spec
    return replace(spec, layout="NHWC" if looks_like_photo(shape) else "NCHW")


def axes_for(spec: PoolSpec, shape: Sequence[int]) -> tuple[Axis, Axis]:
    """Return the windows along the rows and the columns of an x of `shape`, checked."""

    def read_as(layout: str) -> tuple[Axis, Axis]:
        _, _, height, width = nchw_shape(shape, layout)
        rows, cols = axis_for(spec, 0, height), axis_for(spec, 1, width)
        check_axes(rows, cols)
        return rows, cols

    try:
        return read_as(spec.layout)
    except ValueError as error:
        other = "NCHW" if spec.layout == "NHWC" else "NHWC"
        hint = ""
        with suppress(ValueError):
            read_as(other)
            hint = f" Shape {tuple(shape)} was read as {spec.layout}: layout={other!r} would fit."
        raise ValueError(f"{error}{hint}") from None


def axis_for(spec: PoolSpec, index: int, length: int) -> Axis:
    """Return the windows along the rows (index 0) or the columns (index 1), unchecked."""
    # A fixed divisor is counted once, with the rows.
    divisor = 1 if index == 1 and isinstance(spec.divisor, int) else spec.divisor
    if spec.output_size is not None:
        return Axis(length, bins=spec.output_size[index] or length, divisor=divisor)
    given = spec.padding
    sizes = length, spec.pool_size[index], spec.stride[index], spec.dilation[index]
    sides: Pair = named_padding(given, Axis(*sizes)) if isinstance(given, str) else given[index]
    return Axis(*sizes, *sides, spec.ceil_mode, divisor=divisor)


def changed_fields(spec: PoolSpec) -> dict[str, Any]:
    """Return the shortest keyword arguments that rebuild `spec`."""
    defaults = asdict(PoolSpec()) | {"stride": spec.pool_size}
    return {k: shortest(v) for k, v in asdict(spec).items() if v != defaults[k]}


def shortest(value: Any) -> Any:
    """Write a pair of equal numbers as one number: ((1, 1), (2, 2)) becomes (1, 2)."""
    if not isinstance(value, tuple):
        return value
    first, second = map(shortest, value)
    if first is None or isinstance(first, tuple) or isinstance(second, tuple):
        return value
    return first if first == second else (first, second)


def clash(placer: str, setting: str) -> ValueError:
    cure = "Leave one of the two out."
    return ValueError(f"{placer} places its own windows, so {setting} has no meaning. {cure}")


def check_spec(spec: object) -> PoolSpec:
    if not isinstance(spec, PoolSpec):
        raise TypeError(f"{spec!r} is not a PoolSpec. Make one first: PoolSpec('max', 2).")
    return spec
