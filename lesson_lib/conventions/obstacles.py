"""What a system may be unable to say in one call, and what to do about it."""

from collections.abc import Iterator

from lesson_lib.conventions.spellings import fixed_padding
from lesson_lib.core.spec import PoolSpec, shortest


def pad_first(spec: PoolSpec, problem: str) -> str:
    fill = "-inf" if spec.mode == "max" and spec.border == "skip" else "zeros"
    cure = f"Pad x with {fill} first{amounts(spec)}, and pool with no padding"
    if spec.ceil_mode:
        cure += ", dropping a last window that starts in the padding"
    if spec.mode == "avg" and spec.divisor == "real":
        cure += "; then divide by the same pooling of ones, padded in the same way"
    return f"{problem}. {cure}."


def amounts(spec: PoolSpec) -> str:
    """The padding on each side, unless that depends on the size of x."""
    rows = fixed_padding(spec, axis=0)
    cols = fixed_padding(spec, axis=1)
    if rows is None or cols is None:
        return ""
    if len({*rows, *cols}) == 1:
        return f" ({rows[0]} on every side)"
    sides = zip(("top", "bottom", "left", "right"), (*rows, *cols), strict=True)
    return f" ({', '.join(f'{side} {amount}' for side, amount in sides)})"


def pads_a_whole_window(spec: PoolSpec) -> bool:
    if isinstance(spec.padding, str):
        return False
    return any(max(ends) >= size for ends, size in zip(spec.padding, spec.pool_size, strict=True))


def lacking(spec: PoolSpec, *features: str) -> Iterator[str]:
    """Yield an obstacle for each of these features that the spec uses."""
    uses = {
        "NHWC": spec.layout == "NHWC",
        "NCHW": spec.layout == "NCHW",
        "pnorm": spec.mode == "pnorm",
        "adaptive": spec.output_size not in (None, (1, 1)),
        "dilation": spec.dilation != (1, 1),
        "ceil_mode": spec.ceil_mode,
        "ties": spec.ties == "split",
        "number": isinstance(spec.divisor, int),
        "border": spec.border == "zero",
    }
    for feature in features:
        if uses[feature]:
            yield _obstacle(spec, feature)


def _obstacle(spec: PoolSpec, feature: str) -> str:
    obstacles = {
        "NHWC": "It takes channels first, not layout='NHWC'. Transpose x, and use layout='NCHW'.",
        "NCHW": "It takes channels last, not layout='NCHW'. Transpose x, and use layout='NHWC'.",
        "pnorm": "It has no p-norm. Average |x| ** p, multiply by the divisor, and take the root.",
        "adaptive": f"It has no adaptive pooling to output_size={shortest(spec.output_size)}. "
        "Where that divides the size of x, use the quotient as pool_size and stride.",
        "dilation": "It has no dilation for this op. Pool slices such as x[i::d].",
        "ceil_mode": "It has no ceil_mode. Pad the bottom and right of x until the last window "
        "fits, with -inf for a max and otherwise zeros.",
        "ties": "It cannot split a tie's gradient here. Use ties='first', which gives the same y.",
        "number": f"It has no fixed divisor. Average by the window's size, and scale to divisor="
        f"{spec.divisor}.",
        "border": pad_first(spec, "Its max skips the padding, where border='zero' counts it"),
    }
    return obstacles[feature]


def global_max_splits(spec: PoolSpec) -> Iterator[str]:
    if spec.output_size is None:
        yield from lacking(spec, "ties")
    elif spec.output_size == (1, 1) and spec.mode == "max" and spec.ties == "first":
        yield "Its global max splits a tie's gradient. Use ties='split', which gives the same y."


def counts_real_cells(spec: PoolSpec) -> Iterator[str]:
    yield from lacking(spec, "border", "number")
    if spec.divisor in ("padded", "window"):
        yield pad_first(spec, f"Its average counts real cells only, not divisor={spec.divisor!r}")
