"""The poolings of a live PyTorch module: from a run on zeros or, with no shape, from its code."""

from __future__ import annotations

import re
from copy import deepcopy
from typing import TYPE_CHECKING

from lesson_lib.conventions.models.layer import Findings
from lesson_lib.conventions.models.shapes import NO_INPUT, MaybeShape, Unknown
from lesson_lib.conventions.models.torch_calls import (
    PoolingCall,
    calls_in_run,
    calls_in_trace,
    module_call,
)
from lesson_lib.conventions.parsers.calls import says_pool
from lesson_lib.conventions.parsers.objects import torch_pooling_class

if TYPE_CHECKING:
    from torch.export import ExportedProgram
    from torch.nn import Module

DID_NOT_RUN = Unknown("some pooling modules did not run on this input.")


def read_pytorch(model: Module | ExportedProgram, shape: MaybeShape, found: Findings) -> None:
    """List the poolings in the order that they run, then any pooling module that did not run."""
    import torch

    if isinstance(model, torch.export.ExportedProgram):
        inputs, _ = model.example_inputs
        shape = shape or tuple(inputs[0].shape)
        model = deepcopy(model).module()
    elif _lazy_tensors(model):
        model = _working_copy(model)

    calls = _calls(model, shape, found)
    for call in calls:
        _add(call, found)
    names_that_ran = {call.name for call in calls}
    for path, module in model.named_modules():
        name = path or type(module).__name__
        if torch_pooling_class(module) and name not in names_that_ran:
            _add(module_call(name, module, DID_NOT_RUN if shape else NO_INPUT), found)
        elif isinstance(module, torch.jit.ScriptModule) and _has_compiled_pooling(module):
            found.not_listed(name, "TorchScript hides this pooling. Use the original module.")


def _calls(model: Module, shape: MaybeShape, found: Findings) -> list[PoolingCall]:
    if shape:
        calls, failure = calls_in_run(model, shape)
        if failure:
            found.notes.append(f"The model failed on input_shape={shape}: {failure}")
        return calls
    if all(type(module).__module__.startswith("torch.nn.") for module in model.modules()):
        return []  # it has no code of its own, so its modules are all that there is
    try:
        return calls_in_trace(_working_copy(model))  # tracing may set attributes
    except Exception as error:  # the user's own code, which may raise anything
        found.notes.append(
            "Calls such as F.max_pool2d are not listed, because the model's code cannot be "
            f"followed without an input ({error}). Give an input shape."
        )
        return []


def _add(call: PoolingCall, found: Findings) -> None:
    with found.reading(call.name):
        found.add(call.name, "pytorch", call.read(), call.shape, call.is_signal, call.drops_axes)


def _lazy_tensors(model: Module) -> list[object]:
    """The weights and buffers whose sizes would be fixed by the model's first run."""
    from torch.nn.parameter import is_lazy

    return [tensor for tensor in (*model.parameters(), *model.buffers()) if is_lazy(tensor)]


def _working_copy(model: Module) -> Module:
    """A copy that shares the weights. A lazy tensor cannot be copied, so it is made again."""
    replacements = {id(weight): weight for weight in model.parameters()}
    for tensor in _lazy_tensors(model):
        replacements[id(tensor)] = type(tensor)()
    return deepcopy(model, replacements)


def _has_compiled_pooling(module: Module) -> bool:
    if not hasattr(module, "forward"):
        return False
    ops = re.findall(r'(?:aten::|Function = .*name=")\w+', str(module.graph))
    return any(says_pool(op) for op in ops)
