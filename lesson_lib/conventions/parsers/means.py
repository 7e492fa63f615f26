"""A mean over the height and the width is a global average pooling, under another name."""

import ast
import re
from collections.abc import Callable

from lesson_lib.core.spec import PoolSpec

PLANE_AXES = {"NCHW": ({2, 3}, {-2, -1}), "NHWC": ({1, 2}, {-3, -2})}
# A pair of axes among a call's last arguments, and not inside another call.
AXES_IN_TEXT = re.compile(r"[(,=]\s*([(\[]\s*-?\d\s*,\s*-?\d\s*[)\]])\s*(?:,[^()]*)?\)$")
# How each system's mean is called. The last is a method, as in x.mean((2, 3)).
MEANS = {
    r"(.*\.)?reduce_mean": ("tensorflow", "NHWC"),
    r"(jnp|jax\.numpy)\.mean": ("flax", "NHWC"),
    r"(K|(keras\.)?(ops|backend))\.mean": ("keras", "NHWC"),
    r"(?!np\.|numpy\.).*\.mean": ("pytorch", "NCHW"),
}


def global_mean(axes: object, layout: str) -> PoolSpec | None:
    """The spec of a mean over these axes of a batch, if they are its height and its width."""
    if isinstance(axes, list | tuple) and set(axes) in PLANE_AXES[layout]:
        return PoolSpec("avg", output_size=1, layout=layout)
    return None


def mean_reader(name: str, arguments: str) -> Callable[[], tuple[str, PoolSpec]] | None:
    """If a call in source text is such a mean, return a function that gives its system and spec."""
    if not name.endswith("mean"):
        return None
    owners = [owner for pattern, owner in MEANS.items() if re.fullmatch(pattern, name)]
    axes = AXES_IN_TEXT.search(arguments)
    if not owners or not axes:
        return None
    system, layout = owners[0]
    spec = global_mean(ast.literal_eval(axes[1]), layout)
    if spec is None:
        return None
    return lambda: (system, spec)
