"""The arguments of a call in text, as values. They are parsed, and never run."""

import ast
import math
import operator
import re
from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any

LONGEST_CALL = 5_000  # characters

WORDS = {"true": True, "false": False, "null": None, "none": None}
INFINITY = re.compile(r"""-?((\w+\.)?inf|float\('-?inf(inity)?'\))""", re.IGNORECASE)
ARITHMETIC = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv,
}


def parse_call(name: str, arguments: str) -> ast.Call:
    """Parse `arguments`, which is the text from the opening bracket to the closing one."""
    if len(name) + len(arguments) > LONGEST_CALL:
        raise ValueError(f"the call of {name} is over {LONGEST_CALL:,} characters. Shorten it.")
    if name.endswith(".new"):  # Ruby writes strides: 2
        arguments = re.sub(r"(\w):", r"\1=", arguments)
    try:
        call = ast.parse("op" + arguments, mode="eval").body
        ast.unparse(call)  # a message may quote any part, so find out now if that recurses too far
    except (SyntaxError, RecursionError, MemoryError) as error:
        reason = getattr(error, "msg", "too complex").partition(". ")[0]
        raise ValueError(f"the call of {name} is not valid Python: {reason}.") from None
    assert isinstance(call, ast.Call)
    starred = any(isinstance(value, ast.Starred) for value in call.args)
    if starred or any(keyword.arg is None for keyword in call.keywords):
        raise ValueError(f"{name} gets arguments through * or **. Write them out.")
    for keyword, uses in Counter(keyword.arg for keyword in call.keywords).items():
        if uses > 1:
            raise ValueError(f"{keyword} is given twice. Leave one out.")
    return call


def literals(nodes: Mapping[str, ast.expr], ignored: Collection[str] = ()) -> dict[str, Any]:
    return {name: literal(node) for name, node in nodes.items() if name not in ignored}


def literal(node: ast.expr) -> Any:
    """The value of a number, a word, a list of those, or simple arithmetic such as 5 // 2."""
    if isinstance(node, ast.Tuple | ast.List):
        items = [literal(item) for item in node.elts]
        return tuple(items) if isinstance(node, ast.Tuple) else items
    if isinstance(node, ast.BinOp) and type(node.op) in ARITHMETIC:
        left = literal(node.left)
        right = literal(node.right)
        if isinstance(left, int) and isinstance(right, int) and right != 0:
            return ARITHMETIC[type(node.op)](left, right)
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError):
        text = ast.unparse(node)
    if text.lower() in WORDS:
        return WORDS[text.lower()]
    if INFINITY.fullmatch(text):
        is_negative = text.count("-") == 1
        return -math.inf if is_negative else math.inf
    raise ValueError(f"{text} is not a plain value, and nothing is run here. Use its value.")
