"""What the benchmark times: pooling layers of well-known networks, and some awkward shapes."""

import math
from dataclasses import dataclass, replace
from typing import Any

from lesson_lib.core.arrays import Shape, shape_like
from lesson_lib.core.geometry import place_windows
from lesson_lib.core.spec import PoolSpec


@dataclass(frozen=True)
class Workload:
    name: str
    nchw: Shape
    spec: PoolSpec
    training: bool = False
    dtype: str = "float32"
    has_nan: bool = False

    @property
    def shape(self) -> Shape:
        return shape_like(self.nchw, 4, self.spec.layout)

    @property
    def reads(self) -> int:
        """How many taps all the windows have between them."""
        windows = place_windows(self.spec, *self.nchw[2:])
        taps = windows.rows.most_taps * windows.cols.most_taps
        return taps * math.prod(self.spec.output_shape(self.shape))

    @property
    def ordinary(self) -> "Workload":
        """The same pooling of plain float32, with a border that takes no part."""
        spec = replace(self.spec, border="skip")
        return replace(self, spec=spec, dtype="float32", has_nan=False)

    def variant(self, layout: str, training: bool) -> "Workload":
        return replace(self, spec=replace(self.spec, layout=layout), training=training)

    def shrunk(self, reads: int) -> "Workload":
        """Halve the batch, then the channels, then the plane, until at most `reads` are left."""
        batch, channels, height, width = self.nchw
        if self.reads <= reads or max(batch, channels // 8, min(height, width) // 8) <= 1:
            return self
        if batch > 1:
            batch //= 2
        elif channels >= 16:
            channels //= 2
        else:
            height, width = height // 2, width // 2
        return replace(self, nchw=(batch, channels, height, width)).shrunk(reads)


NETWORKS = [  # the geometric means are over these
    Workload("LeNet", (256, 6, 28, 28), PoolSpec("max", 2)),
    Workload("VGG", (8, 64, 224, 224), PoolSpec("max", 2)),
    Workload("ResNet", (8, 64, 112, 112), PoolSpec("max", 3, 2, 1)),
    Workload("AlexNet", (32, 96, 55, 55), PoolSpec("max", 3, 2)),
    Workload("Inception", (16, 192, 28, 28), PoolSpec("max", 3, 1, 1)),
    Workload("SPPF", (8, 256, 20, 20), PoolSpec("max", 5, 1, 2)),
    Workload("DenseNet", (16, 128, 56, 56), PoolSpec("avg", 2)),
    Workload("Inception-v3", (16, 192, 35, 35), PoolSpec("avg", 3, 1, 1, divisor="padded")),
    Workload("Global", (32, 2048, 7, 7), PoolSpec("avg", output_size=1)),
    Workload("P-norm", (8, 64, 56, 56), PoolSpec("pnorm", 3, 2)),
]
OTHERS = [
    Workload("31x31", (1, 3, 512, 512), PoolSpec("max", 31, 1, 15)),
    Workload("9x9", (4, 64, 38, 38), PoolSpec("max", 9, 1, 4)),
    Workload("Odd", (5, 37, 61, 45), PoolSpec("avg", 3, 2, 1)),
    Workload("Photo", (1, 3, 1080, 1920), PoolSpec("max", 2)),
    Workload("Plane", (1, 1, 1500, 1501), PoolSpec("max", 3, 2, 1)),
    Workload("Global-56", (16, 96, 56, 56), PoolSpec("avg", output_size=1)),
    Workload("One image", (1, 64, 112, 112), PoolSpec("max", 3, 2, 1)),
    Workload("8x8", (1, 1, 8, 8), PoolSpec("max", 2)),
]
WORKLOADS = {workload.name: workload for workload in NETWORKS + OTHERS}


def _unusual(name: str, how: str, **changes: Any) -> Workload:
    return replace(WORKLOADS[name], name=f"{name}, {how}", **changes)


CLIFFS = [  # input that could fall off the tuned kernels, each timed against its `ordinary` twin
    _unusual("Photo", "uint8", dtype="uint8"),
    _unusual("31x31", "uint8", dtype="uint8"),
    *(_unusual(name, "one NaN", has_nan=True) for name in ("ResNet", "SPPF", "DenseNet")),
    *(
        _unusual(name, "zero border", spec=replace(WORKLOADS[name].spec, border="zero"))
        for name in ("ResNet", "SPPF")
    ),
    *(_unusual(name, "float16", dtype="float16") for name in ("ResNet", "Global")),
]
