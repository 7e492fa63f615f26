"""nntrainer: properties as strings, which formulations/properties reads. The stride is 1."""

from collections.abc import Iterator

from lesson_lib.conventions.obstacles import counts_real_cells, global_max_splits, lacking
from lesson_lib.conventions.system import Call, System, refuse_other_mode
from lesson_lib.core.fields import NO_PADDING, word
from lesson_lib.core.spec import PoolSpec, shortest
from lesson_lib.formulations.properties.grammar import Properties, read_property, spell, to_spec


def pooling2d(
    pooling: str,
    pool_size: str | None = None,
    stride: str | None = None,
    padding: str | None = None,
) -> PoolSpec:
    refuse_other_mode(pooling)
    given = {"pooling": pooling, "pool_size": pool_size, "stride": stride, "padding": padding}
    properties: Properties = {}
    for key, value in given.items():
        if value is not None:
            properties |= read_property(key, str(value))
    word("pooling", properties.get("pooling"), ("max", "average", "global_max", "global_average"))
    return to_spec(properties)


def obstacles(spec: PoolSpec) -> Iterator[str]:
    yield from lacking(spec, "NHWC", "pnorm", "adaptive", "dilation", "ceil_mode")
    yield from global_max_splits(spec)
    yield from counts_real_cells(spec)
    if spec.padding == "same_lower":
        yield "It has no padding='same_lower'. Give it as numbers, for the size of your x."


def write(spec: PoolSpec) -> Call:
    pooling = "max" if spec.mode == "max" else "average"
    if spec.output_size is not None:
        return "pooling2d", {"pooling": f"global_{pooling}"}
    window = {"pooling": pooling, "pool_size": spell(spec.pool_size), "stride": spell(spec.stride)}
    padding = None if spec.padding == NO_PADDING else spell(shortest(spec.padding))
    return "pooling2d", window | {"padding": padding}


SYSTEM = System(
    "nntrainer",
    {"pooling2d": pooling2d},
    modes={"max": ("pooling2d", {"pooling": "max"}), "avg": ("pooling2d", {"pooling": "average"})},
    window=lambda k, s: {"pool_size": f"{k},{k}", "stride": None if s is None else f"{s},{s}"},
    padding=lambda p: {"padding": f"{p},{p}"},
    same={"padding": "same"},
    obstacles=obstacles,
    write=write,
    text=lambda _, arguments: " | ".join(f"{name}={value}" for name, value in arguments.items()),
)
