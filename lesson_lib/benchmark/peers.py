"""PyTorch and ONNX Runtime on the benchmark's workloads. Neither is imported until it is used.

Each function returns a call to time and a way to turn its results into arrays, or None if the
peer cannot do the job. Conversions are not timed.
"""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple

import numba

from lesson_lib.core.arrays import Array, to_nchw
from lesson_lib.core.spec import PoolSpec

Job = tuple[Callable[[], Any], Callable[[Any], Array]]


def pytorch(x: Array, dy: Array | None, spec: PoolSpec, onednn: bool = False) -> Job | None:
    """NHWC arrays become channels-last tensors, which PyTorch has separate kernels for."""
    if onednn and spec.mode == "pnorm":
        return None
    torch = import_module("torch")
    torch.set_num_threads(numba.config.NUMBA_NUM_THREADS)

    def to_tensor(array: Array) -> Any:
        tensor = torch.from_numpy(to_nchw(array, spec.layout))
        return tensor.to_mkldnn() if onednn else tensor

    def to_array(tensor: Any) -> Array:
        array = tensor.detach().to_dense().numpy()
        return array.transpose(0, 2, 3, 1) if spec.layout == "NHWC" else array

    pool = _torch_function(torch.nn.functional, spec)
    source = to_tensor(x)
    if dy is None:
        return lambda: [pool(source)], to_array
    source, gradient = source.requires_grad_(), to_tensor(dy)
    return lambda: [y := pool(source), *torch.autograd.grad(y, source, gradient)], to_array


def _torch_function(functional: Any, spec: PoolSpec) -> Callable[[Any], Any]:
    size, stride, padding = spec.pool_size, spec.stride, _padding(spec)
    if spec.output_size:
        adaptive = getattr(functional, f"adaptive_{spec.mode}_pool2d")
        return partial(adaptive, output_size=spec.output_size)
    if spec.mode == "max":
        return lambda x: functional.max_pool2d(x, size, stride, padding)
    if spec.mode == "avg":
        counts_padding = spec.divisor == "padded"
        return lambda x: functional.avg_pool2d(x, size, stride, padding, False, counts_padding)
    return lambda x: functional.lp_pool2d(x, spec.p, size, stride)


def onnx_runtime(x: Array, dy: Array | None, spec: PoolSpec) -> Job | None:
    """ONNX pools only NCHW, so an NHWC graph has a Transpose at each end. It has no backward."""
    if dy is not None or spec.output_size not in (None, (1, 1)):
        return None
    runtime = import_module("onnxruntime")
    options = runtime.SessionOptions()
    options.intra_op_num_threads = numba.config.NUMBA_NUM_THREADS
    model = _onnx_model(x, spec).SerializeToString()
    session = runtime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    return partial(session.run, None, {"x": x}), lambda y: y


def _onnx_model(x: Array, spec: PoolSpec) -> Any:
    build = import_module("onnx.helper")
    operator, extra = {
        "max": ("MaxPool", {}),
        "avg": ("AveragePool", {"count_include_pad": int(spec.divisor == "padded")}),
        "pnorm": ("LpPool", {"p": int(spec.p)}),
    }[spec.mode]
    settings = {"kernel_shape": spec.pool_size, "strides": spec.stride, "pads": _padding(spec) * 2}
    steps: list[Any] = [
        (f"Global{operator}", {}) if spec.output_size else (operator, settings | extra)
    ]
    if spec.layout == "NHWC":
        steps = [
            ("Transpose", {"perm": (0, 3, 1, 2)}),
            *steps,
            ("Transpose", {"perm": (0, 2, 3, 1)}),
        ]
    names = ["x", *(f"after_{step}" for step in range(len(steps)))]
    nodes = [
        build.make_node(op, [names[n]], [names[n + 1]], **kw) for n, (op, kw) in enumerate(steps)
    ]
    dtype = build.np_dtype_to_tensor_dtype(x.dtype)
    source = build.make_tensor_value_info("x", dtype, x.shape)
    result = build.make_tensor_value_info(names[-1], dtype, spec.output_shape(x.shape))
    graph = build.make_graph(nodes, "pooling", [source], [result])
    return build.make_model(graph, opset_imports=[build.make_opsetid("", 18)], ir_version=8)


def _padding(spec: PoolSpec) -> list[Any]:
    """Every workload pads both sides alike."""
    return [sides[0] for sides in spec.padding]


class Peer(NamedTuple):
    modules: tuple[str, ...]  # what must be installed; the first one's version is reported
    make_job: Callable[[Array, Array | None, PoolSpec], Job | None]


PEERS = {
    "PyTorch": Peer(("torch",), pytorch),
    "oneDNN": Peer(("torch",), partial(pytorch, onednn=True)),
    "ONNX Runtime": Peer(("onnxruntime", "onnx"), onnx_runtime),
}


def installed_peers() -> list[str]:
    return [name for name, peer in PEERS.items() if all(map(find_spec, peer.modules))]
