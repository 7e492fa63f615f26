"""What an answer may use, if edited copies of it are to be run.

An edit can swap any two variables, so `np.savetxt(target, y)` could become a write to any file that
the answer names. Code is therefore edited only if it can touch nothing but its own variables.
"""

import ast
import builtins
import sys
from types import ModuleType

import numpy as np

from lesson_lib.core.spec import PoolSpec
from lesson_lib.core.traces import trace

MOST_CELLS = 5000  # in any one array or list

BUILTINS = """
    abs all any bool dict divmod enumerate filter float frozenset int isinstance iter len list map
    max min next object pow print range repr reversed round set slice sorted str sum tuple type zip
    ArithmeticError AssertionError Exception IndexError KeyError NotImplementedError RuntimeError
    TypeError ValueError ZeroDivisionError
"""
NUMPY = """
    abs absolute add all allclose amax amin any append apply_along_axis arange argmax argmin argsort
    argwhere around array array_equal asarray ascontiguousarray atleast_1d atleast_2d average
    bincount bool_ broadcast_to ceil clip column_stack concatenate convolve copy count_nonzero
    cumprod cumsum divide divmod dot dstack e einsum empty empty_like equal exp expand_dims eye
    finfo flatnonzero flip fliplr flipud float32 float64 floor floor_divide full full_like hstack
    iinfo indices inf int32 int64 intp isclose isfinite isin isinf isnan ix_ kron lib linspace log
    logical_and logical_not logical_or matmul max maximum mean median min minimum mod moveaxis
    multiply nan nan_to_num nanargmax nanmax nanmean nansum ndarray ndenumerate ndim ndindex
    negative newaxis nonzero ones ones_like outer pad pi power prod put put_along_axis ravel
    ravel_multi_index repeat reshape rint roll round s_ shape sign size sliding_window_view sort
    sqrt square squeeze stack stride_tricks subtract sum swapaxes take take_along_axis tensordot
    tile transpose trunc uint8 unique unravel_index vstack where zeros zeros_like
"""
OTHER_FUNCTIONS = "fabs fsum gcd log2 pow product chain pairwise deepcopy prange"
METHODS = """
    T accumulate astype at dtype eps fill flat flatten item itemsize nbytes reduce reduceat tolist
    clear count extend get index insert items keys pop remove reverse setdefault update values
    casefold endswith find format isalpha isdigit isnumeric is_integer join lower lstrip partition
    replace rstrip split startswith strip upper start step stop
"""
# What lessons 9 and 13 read from a spec, its windows and a trace.
LIBRARY_FIELDS = """
    cols dilation dx input_shape mode output_shape padding pool_size rows spec stride y
"""

BUILTIN_NAMES = frozenset(BUILTINS.split())
ATTRIBUTES = frozenset(f"{NUMPY} {OTHER_FUNCTIONS} {METHODS} {LIBRARY_FIELDS}".split())
MODULES = ("numpy", "numpy.lib.stride_tricks", "math", "itertools", "copy", "numba")
LIBRARY_FUNCTIONS = (PoolSpec, trace)
SYNTAX = (
    *(ast.Module, ast.FunctionDef, ast.ClassDef, ast.Lambda, ast.arguments, ast.arg, ast.Return),
    *(ast.Assign, ast.AugAssign, ast.AnnAssign, ast.NamedExpr, ast.Delete, ast.Nonlocal),
    *(ast.For, ast.While, ast.Break, ast.Continue, ast.If, ast.IfExp, ast.Pass, ast.Expr),
    *(ast.Try, ast.ExceptHandler, ast.Raise, ast.Assert, ast.Yield, ast.YieldFrom, ast.alias),
    *(ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.Call, ast.keyword, ast.Starred),
    *(ast.Constant, ast.JoinedStr, ast.FormattedValue, ast.Subscript, ast.Slice),
    *(ast.List, ast.Tuple, ast.Set, ast.Dict, ast.comprehension),
    *(ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp),
    *(ast.operator, ast.unaryop, ast.boolop, ast.cmpop, ast.expr_context),
)


def is_allowed_source(tree: ast.Module, defined: set[str]) -> bool:
    """Whether all of the code is on the lists above. It gives a meaning to the names `defined`."""
    own_attributes = attributes_of_self(tree)
    return all(is_allowed_node(node, defined, own_attributes) for node in ast.walk(tree))


def is_allowed_node(node: ast.AST, defined: set[str], own_attributes: set[str]) -> bool:
    if isinstance(node, ast.Name):
        # A name that means nothing is harmless, and may be the very slip to find.
        is_builtin = node.id not in defined and hasattr(builtins, node.id)
        return node.id in BUILTIN_NAMES if is_builtin else not node.id.startswith("__")
    if isinstance(node, ast.Attribute):
        if is_on_self(node) and node.attr in own_attributes:
            return True
        return node.attr in ATTRIBUTES and isinstance(node.ctx, ast.Load)
    if isinstance(node, ast.Import):
        return all(alias.name in MODULES for alias in node.names)
    if isinstance(node, ast.ImportFrom):
        return node.module in MODULES and all(alias.name in ATTRIBUTES for alias in node.names)
    return isinstance(node, SYNTAX)


def attributes_of_self(tree: ast.Module) -> set[str]:
    """The methods that the code's classes define, and what those store on `self`."""
    names = set()
    for definition in tree.body:
        if isinstance(definition, ast.ClassDef):
            for node in ast.walk(definition):
                if isinstance(node, ast.FunctionDef):
                    names.add(node.name)
                elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
                    names.add(node.attr)
    # An edit can put an array in place of `self`, and an array has methods such as `tofile`.
    not_listed = set(dir(np.ndarray)) - ATTRIBUTES
    return {name for name in names - not_listed if not name.startswith("__")}


def is_on_self(node: ast.Attribute) -> bool:
    return isinstance(node.value, ast.Name) and node.value.id == "self"


def is_allowed_tool(value: object) -> bool:
    """Whether this is one of the listed modules, or a listed function imported from one."""
    if isinstance(value, ModuleType):
        return value.__name__ in MODULES
    if any(value is function for function in LIBRARY_FUNCTIONS):
        return True
    name = getattr(value, "__name__", "") if callable(value) else ""
    modules = [sys.modules.get(module) for module in MODULES]
    return name in ATTRIBUTES and any(value is getattr(module, name, None) for module in modules)


def is_small_data(value: object) -> bool:
    """Whether this is numbers or text, perhaps in containers, with at most MOST_CELLS in all."""
    waiting = [value]
    cells = 0
    while waiting:
        item = waiting.pop()
        if type(item) is np.ndarray and not item.dtype.hasobject:
            cells += item.size
        elif isinstance(item, str):
            cells += len(item)
        elif isinstance(item, list | tuple | set | dict) and type(item).__module__ == "builtins":
            cells += len(item)
            if cells <= MOST_CELLS:
                waiting += item.items() if isinstance(item, dict) else item
        elif not isinstance(item, int | float | np.number | np.bool_ | None):
            return False
        if cells > MOST_CELLS:
            return False
    return True
