"""Find the pooling calls that a PyTorch model makes, functions such as F.max_pool2d included."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from lesson_lib.conventions.models.shapes import NO_INPUT, MaybeShape, Shape
from lesson_lib.conventions.parsers.calls import TENSORS, name_values, op_of, plain, says_pool
from lesson_lib.conventions.parsers.means import global_mean
from lesson_lib.conventions.parsers.objects import read_torch_module, torch_pooling_class
from lesson_lib.conventions.systems.pytorch import SYSTEM
from lesson_lib.core.spec import PoolSpec

if TYPE_CHECKING:
    from torch import Tensor
    from torch.nn import Module

LARGEST_INPUT = 2**26  # cells
OP_NAMES = {plain(op): op for op in SYSTEM.ops}


class PoolingCall(NamedTuple):
    name: str
    read: Callable[[], PoolSpec]  # raises if the pooling is refused
    shape: MaybeShape  # of its input
    is_signal: bool = False
    drops_axes: bool = False


class Caller(NamedTuple):
    """The module whose `forward` makes a call, and its path in the model."""

    path: str
    module: Module

    def name_of(self, op: str) -> str:
        if torch_pooling_class(self.module):
            return self.path or type(self.module).__name__
        return f"{self.path}.{op}" if self.path else op


def module_call(name: str, module: Module, shape: MaybeShape) -> PoolingCall:
    is_signal = any(kind.__name__.endswith("Pool1d") for kind in type(module).__mro__)
    return PoolingCall(name, partial(read_torch_module, module), shape, is_signal)


def _function_call(
    caller: Caller,
    function: str,
    shape: MaybeShape,
    values: Sequence[object],
    keywords: Mapping[str, object],
) -> PoolingCall | None:
    """The pooling that a call computes, if any. `values` are the positional arguments after x."""
    settings = {key: value for key, value in keywords.items() if key not in TENSORS}
    op = op_of(function)
    if says_pool(op):
        read = partial(_read_function, op, values, settings)
        return PoolingCall(caller.name_of(op), read, shape, is_signal="1d" in op)
    if function in ("mean", "mean.dim") and (not shape or len(shape) == 4):
        named = dict(zip(("dim", "keepdim"), values, strict=False)) | settings
        spec = global_mean(named.get("dim", named.get("axis")), "NCHW")
        keeps_axes = named.get("keepdim") or named.get("keepdims")
        if spec:
            return PoolingCall(
                caller.name_of("mean"), lambda: spec, shape, drops_axes=not keeps_axes
            )
    return None


def _read_function(
    function: str, values: Sequence[object], settings: dict[str, object]
) -> PoolSpec:
    from torch.fx import Node
    from torch.fx.node import map_arg

    def refuse(_: Node) -> None:
        raise ValueError("its settings are computed from its input. Give an input shape.")

    map_arg((values, settings), refuse)  # a trace has a Node in place of each computed value
    op = function if "3d" in function else OP_NAMES.get(plain(function), function)
    return SYSTEM.read(op, name_values(SYSTEM, op, values, settings, is_function=True))


def calls_in_trace(model: Module) -> list[PoolingCall]:
    """Follow the model's code with torch.fx, which needs no input, and so gives no shapes."""
    from torch.fx import Tracer

    calls = []
    for node in Tracer().trace(model).nodes:
        if node.op == "call_module":
            module = model.get_submodule(node.target)
            if torch_pooling_class(module):
                calls.append(module_call(node.target, module, NO_INPUT))
        elif node.op in ("call_function", "call_method"):
            paths = [path for path, _ in node.meta.get("nn_module_stack", {}).values()]
            path = paths[-1] if paths else ""
            caller = Caller(path, model.get_submodule(path))
            function = getattr(node.target, "__name__", node.target)
            if call := _function_call(caller, function, NO_INPUT, node.args[1:], node.kwargs):
                calls.append(call)
    return calls


def calls_in_run(model: Module, shape: Shape) -> tuple[list[PoolingCall], Exception | None]:
    """Run the model on zeros. Return the calls that it made, and its error if it failed."""
    import torch

    lengths = [length or 1 for length in shape]
    if math.prod(lengths) > LARGEST_INPUT:
        raise ValueError(f"input_shape={shape} is over {LARGEST_INPUT:,} cells. Use less.")
    weights = (each for each in model.parameters() if each.is_floating_point())
    weight = next(weights, torch.zeros(()))
    failures = []
    for dtype in (weight.dtype, torch.int64):  # an embedding needs integers
        calls: list[PoolingCall] = []
        try:
            _run(model, torch.zeros(lengths, dtype=dtype, device=weight.device), calls)
            return calls, None
        except Exception as error:  # the user's own code, which may raise anything
            failures.append((calls, error))
    return max(failures, key=lambda failure: len(failure[0]))  # the run that got furthest


def _run(model: Module, x: Tensor, calls: list[PoolingCall]) -> None:
    import torch

    class Watcher(torch.overrides.TorchFunctionMode):
        """Sees every function that is called on a tensor, which no hook on a module would."""

        def __torch_function__(
            self,
            function: Callable[..., object],
            _: object,
            args: Sequence[Any] = (),
            keywords: dict[str, Any] | None = None,
        ) -> object:
            keywords = keywords or {}
            tensor = args[0] if args else keywords.get("input")
            name = getattr(function, "__name__", "")
            if isinstance(tensor, torch.Tensor) and (says_pool(name) or name.startswith("mean")):
                call = _function_call(callers[-1], name, tuple(tensor.shape), args[1:], keywords)
                if call:
                    calls.append(call)
            return function(*args, **keywords)

    with _stack_of_callers(model) as callers, torch.no_grad(), Watcher():
        model(x)


@contextmanager
def _stack_of_callers(model: Module) -> Iterator[list[Caller]]:
    """Keep a stack of the running modules. Evaluation mode protects batch norm's statistics."""
    from torch.jit import ScriptModule

    callers = [Caller("", model)]

    def enter(path: str, module: Module, *_: object) -> None:
        callers.append(Caller(path, module))

    def leave(*_: object) -> None:
        callers.pop()

    with ExitStack() as undo:
        for path, module in model.named_modules():
            undo.callback(setattr, module, "training", module.training)
            module.training = False
            if not isinstance(module, ScriptModule):  # which takes no hooks
                undo.enter_context(module.register_forward_pre_hook(partial(enter, path)))
                undo.enter_context(module.register_forward_hook(leave))
        yield callers
