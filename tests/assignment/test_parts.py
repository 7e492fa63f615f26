"""Each test cell of the assignment passes right answers, and explains typical wrong ones."""

import linecache
import re

import nbformat
import pytest

from lesson_lib.assignment import answers
from lesson_lib.site.colab import colab_copy
from lesson_lib.workspace.verdicts import VERDICT
from tests.assignment.submissions import RIGHT, cell_named, edited, filled_in

WINDOW = "x[n, c, top : top + size, left : left + size]"
TO_THE_WINNER = "dx[n, c, top + row, left + col] += dout[n, c, i, j]"
TO_ALL_TIES = f"d{WINDOW} += (window == window.max()) * dout[n, c, i, j]"
OUR_FORWARD = """
from lesson_lib import PoolSpec, pool2d

def max_pool_forward(x, size, stride):
    planes = [[pool2d(plane, PoolSpec("max", size, stride), backend="numpy") for plane in image]
              for image in x]
    return np.array(planes), None
"""
OUR_BACKWARD = """
from lesson_lib import FORMULATIONS, PoolSpec

def max_pool_backward(dout, cache):
    x, size, stride = cache
    layer = FORMULATIONS["dispatch"](PoolSpec("max", size, stride), "numpy")
    layer.forward(x)
    return layer.backward(dout)
"""
GLOBAL_CACHE = edited(
    "forward", "    return out,", "    global last_x\n    last_x = x\n    return out,"
) | edited("backward", "    dx = np", "    x = last_x\n    dx = np")
SLOW_FORWARD = "fast_pool_forward = padded_pool_forward\nfast_pool_backward = padded_pool_backward"
LOOP_OVER_CHANNELS = "np.stack([cells[:, :, c].max(axis=0) for c in range(x.shape[1])], axis=1)"
HIDDEN_LOOP = "np.apply_along_axis(np.max, 0, cells)"
WITH_A_VIEW_OF_WINDOWS = """
def fast_pool_forward(x, size, stride, padding):
    padded = np.pad(x, [(0, 0), (0, 0), (padding,) * 2, (padding,) * 2], constant_values=-np.inf)
    windows = sliding_window_view(padded, (size, size), axis=(2, 3))[:, :, ::stride, ::stride]
    flat = windows.reshape(*windows.shape[:4], -1)
    rows, cols = np.divmod(flat.argmax(axis=-1), size)
    n, c, i, j = np.indices(rows.shape)
    winners = n, c, i * stride + rows - padding, j * stride + cols - padding
    return x[winners], {"winners": winners, "shape": x.shape}

def fast_pool_backward(dout, cache):
    dx = np.zeros(cache["shape"])
    np.add.at(dx, cache["winners"], dout)
    return dx
"""


def run_test_of(part, changes):
    """Run the given cells, the answers and one test cell. Answers are right unless changed."""
    names = {"__name__": "__main__"}
    for cell in filled_in(RIGHT | changes).cells:
        role = cell.metadata.get("nbgrader")
        if role and (not role.grade or cell.id == f"test_{part}"):
            file = f"<{cell.id}>"
            linecache.cache[file] = (0, None, cell.source.splitlines(keepends=True), file)
            exec(compile(cell.source, file, "exec"), names)


@pytest.mark.parametrize("part", RIGHT)
def test_a_right_answer_passes_and_prints_its_points(part, capsys):
    run_test_of(part, {})
    points = cell_named(filled_in({}), f"test_{part}").metadata.nbgrader.points
    assert capsys.readouterr().out.endswith(f"passed: {points} points.\n")


@pytest.mark.parametrize("part", RIGHT)
def test_an_untouched_part_fails(part):
    starter = cell_named(filled_in({}), part).source
    with pytest.raises(AssertionError, match="not attempted yet"):
        run_test_of(part, {part: starter})


@pytest.mark.parametrize(
    ("part", "changes", "explanation"),
    [
        ("forward", edited("forward", ".max()", ".mean()"), "an average of each window"),
        ("forward", edited("forward", "out, (x, size, stride)", "out"), "return out, cache"),
        ("forward", edited("forward", "images, channels, height", "height"), "too many values"),
        ("forward", {"forward": OUR_FORWARD}, "Your code calls lesson_lib"),
        ("backward", edited("backward", TO_THE_WINNER, TO_ALL_TIES), "Full gradient to every tie"),
        ("backward", {"backward": OUR_BACKWARD}, "Your code calls lesson_lib"),
        ("backward", GLOBAL_CACHE, "It does not use its cache"),
        ("padding", edited("backward", "+=", "="), "Gradients are assigned, not added"),
        ("padding", edited("padding", "-np.inf", "0"), "Zero padding under max"),
        ("gradient_check", edited("gradient_check", "(2 * h)", "h"), "Compare with the formula"),
        ("gradient_check", edited("gradient_check", "return dx", "pass"), "Nothing returned"),
        (
            "gradient_check",
            edited("gradient_check", "f(x - step)) * dout) / (2 * h)", "f(x)) * dout) / h"),
            r"Use both x \+ h and x - h",
        ),
        ("fast", edited("fast", "dcells +=", "dcells[...] ="), "Gradient is lost"),
        ("fast", {"fast": SLOW_FORWARD}, "A loop over the images"),
        ("fast", edited("fast", "cells.max(axis=0)", LOOP_OVER_CHANNELS), "over the channels"),
        ("fast", edited("fast", "cells.max(axis=0)", HIDDEN_LOOP), "A loop over the images"),
        ("network", edited("network", "relu_backward(dactive, relu_cache)", "dactive"), "filters"),
        ("network", edited("network", ', "matrix": dmatrix', ""), "A gradient is missing"),
        (
            "network",
            edited("network", "pool_forward(active", "padded_pool_forward(active"),
            "It does not use your pooling",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_answer_is_explained(part, changes, explanation):
    with pytest.raises(AssertionError, match=explanation) as raised:
        run_test_of(part, changes)
    assert not VERDICT.search(str(raised.value)), "`progress` would count it as an exercise"


@pytest.mark.parametrize("pool", ["torch.max_pool2d", "torch.nn.functional.max_pool2d"])
def test_pytorch_earns_nothing(pool):
    pytest.importorskip("torch")
    source = f"""
import torch
def max_pool_forward(x, size, stride):
    return {pool}(torch.from_numpy(x), size, stride).numpy(), None
"""
    with pytest.raises(AssertionError, match="Your code calls torch"):
        run_test_of("forward", {"forward": source})


def test_an_endless_answer_is_stopped(monkeypatch):
    monkeypatch.setattr(answers, "CALL_SECONDS", 0.05)
    endless = edited("forward", "    return", "    while True:\n        pass\n    return")
    with pytest.raises(AssertionError, match="It does not finish"):
        run_test_of("forward", endless)


def test_a_notebook_shows_the_card_once(capsys):
    error = answers.fault(max, "A title", "Some advice.")
    assert error._render_traceback_() == error._render_traceback_()
    assert capsys.readouterr().out.count("Some advice.") == 1


def test_another_fast_method_passes(capsys):
    run_test_of("fast", {"fast": WITH_A_VIEW_OF_WINDOWS})
    assert "Part 5 passed" in capsys.readouterr().out


def test_an_answer_may_print(capsys):
    run_test_of("forward", edited("forward", "    return", "    print(out.shape)\n    return"))
    assert "Part 1 passed" in capsys.readouterr().out


@pytest.mark.extra
def test_the_network_may_use_the_slow_pooling(capsys):
    run_test_of("network", edited("network", "= fast_pool", "= padded_pool"))
    assert "Part 6 passed" in capsys.readouterr().out


def test_the_notebook_has_no_output_and_its_table_gives_each_test_cells_points():
    notebook = filled_in({})
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    points = [cell_named(notebook, f"test_{part}").metadata.nbgrader.points for part in RIGHT]
    assert sum(points) == 100
    assert re.findall(r"\| (\d+) \|\n", notebook.cells[0].source) == [str(n) for n in points]


def test_the_copy_for_colab_installs_in_the_cell_that_nbgrader_resets():
    original = filled_in({})
    copy = colab_copy(original, "https://example.org/course")
    install = cell_named(copy, "install")
    assert install.source.endswith("\n%pip install -q git+https://example.org/course")
    assert install.metadata.nbgrader.locked and len(copy.cells) == len(original.cells)
