"""One pooling call in text: which system it belongs to, and what it means there."""

import ast
import re
from collections.abc import Mapping, Sequence
from typing import TypeVar

from lesson_lib.conventions.parsers.literals import literal, literals, parse_call
from lesson_lib.conventions.system import (
    NO_VOLUMES,
    System,
    cure_for_mode,
    misspelled,
    parameters_of,
)
from lesson_lib.conventions.systems import ALL, caffe, darknet, onnx
from lesson_lib.core.spec import PoolSpec

Value = TypeVar("Value")

# These libraries use the same names, with defaults of their own.
UNREAD = {
    "paddle", "mindspore", "mxnet", "gluon", "slim", "contrib", "chainer", "tflearn",
    "tensorlayer", "haiku", "hk", "equinox", "eqx", "mlx",
}  # fmt: skip
# These do too, and show only in how the name is written.
LOOKALIKES = {
    r"^nn\.\w+D$": "Paddle's or Gluon's",
    r"_\dd$": "Chainer's or TFLearn's",
    r"\b(layers|ops)\.(max|avg)_pool\dd$": "TF-Slim's or MindSpore's",
    r"nn\.Spatial": "Lua Torch's",
}
# The usual names of modules that hold pooling functions. Any other name may be a tensor.
MODULES = {
    "torch", "F", "functional", "aten", "nn", "tf", "tensorflow", "keras", "layers", "ops",
    "flax", "linen", "nnx",
}  # fmt: skip
TENSORS = {"input", "inputs", "value", "x"}
NODE_WIRING = {"op_type", "inputs", "outputs", "name", "domain", "doc_string"}


def op_of(name: str) -> str:
    """The last word of a name, without Ruby's .new and the .default of PyTorch's exported ops."""
    return name.removesuffix(".new").removesuffix(".default").rpartition(".")[2]


def plain(op: str) -> str:
    """One spelling for a class and its function: MaxPool2d, max_pool2d, and their 3-D forms."""
    op = re.sub("_with_(indices|argmax)$|_v2$", "", op.lower())
    return op.replace("_", "").replace("3d", "2d")


EVERY_OP = [(name, op) for name, system in ALL.items() for op in system.ops]
NEVER_CALLED = (*caffe.SYSTEM.ops, *darknet.OPS)  # these are written as settings
PLAIN_OPS = {plain(op) for _, op in EVERY_OP if op not in NEVER_CALLED}


def says_pool(name: str) -> bool:
    return "pool" in name.lower() and "unpool" not in name.lower()


def is_pooling(name: str, arguments: str = "") -> bool:
    """Whether a call is a library's pooling op. An attribute, such as self.maxpool, is not."""
    op = op_of(name)
    if op == "make_node":
        return bool(re.search(r"""(\(|op_type ?=)\s*["']\w*Pool["']""", arguments))
    if op.lower() in ("maxpool", "averagepool", "lppool"):  # ONNX's op, or somebody's variable
        return "kernel_shape" in arguments
    is_known = plain(op) in PLAIN_OPS or plain(op).startswith(("poolspec", "fractionalmax"))
    return is_known and not re.fullmatch(r"self\.\w+", name)


def explain_unknown(name: str) -> str:
    """Say why a call that sounds like a pooling cannot be read."""
    if name.startswith("self."):
        return f"{name}(...) uses a layer that was made elsewhere. Paste the line that makes it."
    problem = f"{name} is not a pooling op that lesson_lib reads."
    if cure := cure_for_mode(op_of(name)):
        return f"{problem} {cure}"
    near = misspelled(op_of(name), [op for _, op in EVERY_OP], alike=0.88)
    if near and near != op_of(name) and "unpool" not in name.lower():
        return f"{problem} Did you mean {near}?"
    return problem


def read_call(name: str, arguments: str, imported: Mapping[str, str]) -> tuple[str, PoolSpec]:
    """Return the system that one call belongs to, and its meaning there."""
    _refuse_lookalike(name, imported)
    if not is_pooling(name, arguments):
        raise ValueError(explain_unknown(name))
    if "fractional" in name.lower():
        raise ValueError(f"{name} places its windows at random, which no PoolSpec does.")
    written = op_of(name)
    call = parse_call(name, arguments)
    keywords = {str(keyword.arg): keyword.value for keyword in call.keywords}
    if written == "PoolSpec":
        return "lesson_lib", PoolSpec(*map(literal, call.args), **literals(keywords))
    if written == "make_node":
        op = literal(call.args[0] if call.args else keywords["op_type"])
        return "onnx", onnx.SYSTEM.read(op, literals(keywords, NODE_WIRING))
    if "3d" in written.lower():
        raise ValueError(f"{written} pools a volume. {NO_VOLUMES}")

    system_name, op = _recognise(name, call)
    system = ALL[system_name]
    is_function = written.islower() and "_" in written
    if is_function:
        _refuse_method(name, call, imported)
        _refuse_bare_function(name, call, system)
    values = call.args[1:] if is_function or system.takes_x else call.args
    named = name_values(system, op, values, keywords, is_function)
    return system_name, system.read(op, literals(named, {*TENSORS, *system.ignored}))


def _refuse_lookalike(name: str, imported: Mapping[str, str]) -> None:
    """Another library's op, read with these libraries' defaults, would be wrong with no sign."""
    words = name.split(".")
    imported_from = imported.get(words[0], "").partition(".")[0]
    for library in (imported_from, *words[:-1]):
        if library in UNREAD:
            raise ValueError(f"{library} has its own defaults, which lesson_lib does not know.")
    for pattern, owners in LOOKALIKES.items():
        if re.search(pattern, name):
            raise ValueError(f"{name} is {owners} spelling, with defaults that are not known here.")


def _refuse_method(name: str, call: ast.Call, imported: Mapping[str, str]) -> None:
    """In x.max_pool2d(3, 2) the first argument is the window, but a function's first is x."""
    if not call.args:
        return
    *prefix, op = name.split(".")
    is_in_a_module = not prefix or prefix[0] in imported or not MODULES.isdisjoint(prefix)
    starts_with_a_setting = isinstance(call.args[0], ast.Constant | ast.Tuple | ast.List)
    if starts_with_a_setting or not is_in_a_module:
        raise ValueError(
            f"{name}(...) may be a tensor's method, as in tinygrad, which takes its arguments in "
            f"another order. Write it as a function with x first, such as F.{op}(x, 3, stride=2)."
        )


def _refuse_bare_function(name: str, call: ast.Call, system: System) -> None:
    """Flax's window is a tuple, so max_pool(x, 2) belongs to some other library."""
    if name not in ("max_pool", "avg_pool") or len(call.args) < 2:
        return
    window = call.args[1]
    is_number = isinstance(window, ast.Constant) and isinstance(window.value, int)
    if is_number and not system.evidence(name, call):
        raise ValueError(f"many libraries have a {name}. Put its module in front, such as tf.nn.")


def _recognise(name: str, call: ast.Call) -> tuple[str, str]:
    """Choose the system and the op that fit a call best."""
    written = op_of(name)
    words = set(name.split("."))
    keywords = {str(keyword.arg).lower() for keyword in call.keywords}

    def fit(system_and_op: tuple[str, str]) -> tuple[bool, bool, int, bool, int]:
        """The signs that the call is this op, from the strongest to the weakest."""
        system_name, op = system_and_op
        system = ALL[system_name]
        has_its_prefix = not words.isdisjoint(system.prefixes)
        has_its_spelling = op in (written, system.functions.get(written))
        is_possible = plain(op) == plain(written) or (has_its_prefix and has_its_spelling)
        if not is_possible:
            return False, False, 0, False, 0
        shared_keywords = keywords & {each.lower() for each in parameters_of(system.ops[op])}
        evidence = system.evidence(name, call)
        return True, has_its_prefix, evidence, has_its_spelling, len(shared_keywords)

    return max(EVERY_OP, key=fit)


def name_values(
    system: System, op: str, values: Sequence[Value], keywords: dict[str, Value], is_function: bool
) -> dict[str, Value]:
    """Give the positional arguments their names."""
    if op not in system.ops:
        return keywords
    names = list(parameters_of(system.ops[op]))
    if is_function and "return_indices" in names:  # PyTorch's functions take this one last
        names.remove("return_indices")
        names.append("return_indices")
    if "name" in system.ignored:
        names.append("name")
    if len(values) > len(names):
        raise TypeError(f"{system.title}'s {op} takes only {', '.join(names)}. Remove the rest.")
    named = dict(zip(names, values, strict=False))
    if twice := named.keys() & keywords.keys():
        raise TypeError(f"{min(twice)} is given twice, by position and by name. Leave one out.")
    return named | keywords
