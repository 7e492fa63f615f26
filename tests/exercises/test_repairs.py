"""Each slip in the table is found on its line."""

import numpy as np
import pytest

from lesson_lib.diagnosis.repairs import faulty_lines, slips
from lesson_lib.exercises import check, hint
from lesson_lib.exercises.catalogue import EXERCISES
from tests.exercises.learner import ANSWERS, check_source, run_cell, with_slip
from tests.sweeps import thinned

pytestmark = pytest.mark.extra

BY_LOOPS = """
def max_pool_2x2(x):
    height, width = x.shape
    y = [[0] * (width // 2) for _ in range(height // 2)]
    for i in range(0, height, 2):
        for j in range(0, width, 2):
            best = -np.inf
            for cell in x[i : i + 2, j : j + 2].flat:
                if cell > best:
                    best = cell
            y[i // 2][j // 2] = best
    return y
"""
BY_SLICES = """
def max_pool_2x2(x):
    rows = np.maximum(x[::2], x[1::2])
    return np.maximum(rows[:, ::2], rows[:, 1::2])
"""
BY_COUNTER = """
def my_col2im(matrix, shape, size, stride):
    image, k = np.zeros(shape), 0
    for i in range(0, shape[0] - size + 1, stride):
        for j in range(0, shape[1] - size + 1, stride):
            image[i : i + size, j : j + size] += matrix[k].reshape(size, size)
            k += 1
    return image
"""
BY_CELLS = """
def max_blur_pool(signal):
    peaks = [max(signal[i], signal[(i + 1) % len(signal)]) for i in range(len(signal))]
    blurred = list(peaks)
    for i in range(len(peaks)):
        blurred[i] = (peaks[i - 1] + 2 * peaks[i] + peaks[(i + 1) % len(peaks)]) / 4
    return blurred[::2]
"""
BY_BOUNDS = """
def padded_max(x, size, stride, padding):
    def largest(top, left):
        rows = range(max(top, 0), min(top + size, x.shape[0]))
        return x[rows, max(left, 0) : left + size].max()

    tops, lefts = (range(-padding, n + padding - size + 1, stride) for n in x.shape)
    return [[largest(top, left) for left in lefts] for top in tops]
"""
BY_ADD_AT = """
def backward_from_indices(dy, indices, shape):
    dx = np.zeros(shape)
    np.add.at(dx.ravel(), indices, dy)
    return dx
"""
BY_KRON = """def average_backward(dy, shape, size):
    shares = np.kron(dy, np.ones((size, size))) / size**2
    return np.pad(shares, [(0, side % size) for side in shape])
"""
BY_BREAK = """
def max_backward(x, dy, size):
    dx = np.zeros(x.shape)
    for i, j in np.ndindex(dy.shape):
        window = x[i * size : (i + 1) * size, j * size : (j + 1) * size]
        for row in range(size):
            for col in range(size):
                if window[row, col] == window.max():
                    dx[i * size + row, j * size + col] = dy[i, j]
                    break
            else: continue
            break
    return dx
"""
BY_CROPPING = """def uneven_backward(dy, counts, shape, size, padding):
    (height, width), (top, bottom, left, right) = shape, padding
    padded = np.zeros((height + top + bottom, width + left + right))
    for i, j in np.ndindex(dy.shape):
        padded[i : i + size, j : j + size] += dy[i, j] / counts[i, j]
    return padded[top : -bottom or None, left : -right or None]
"""
BY_APPENDING = """def pool_channels(x):
    plane, planes = np.zeros((x.shape[1] // 2, x.shape[2] // 2)), []
    for channel in x:
        for i, j in np.ndindex(plane.shape):
            plane[i, j] = channel[2 * i : 2 * i + 2, 2 * j : 2 * j + 2].max()
        planes.append(plane.copy())
    return np.array(planes)
"""
BACKWARDS = """
def receptive_field(layers):
    field = 1
    for size, stride in reversed(layers):
        field = (field - 1) * stride + size
    return field
"""
POOL, LENGTH, SAME = ANSWERS["max_pool_2x2"], ANSWERS["output_length"], ANSWERS["same_padding"]
BORDER, AVERAGE = ANSWERS["border_average"], ANSWERS["average_backward"]
FIELD, MEAN, PARSE = ANSWERS["receptive_field"], ANSWERS["masked_mean"], ANSWERS["parse_padding"]
BACK, DARKNET = ANSWERS["overlapping_backward"], ANSWERS["darknet_maxpool"]
ROWS = "[[0] * (width // 2) for _ in range(height // 2)]"
RESET, LOOP = "best = -np.inf\n            ", "for cell in x[i : i + 2, j : j + 2].flat:\n"
STEPS = "field += (size - 1) * jump", "jump *= stride"
HEADS = (
    "for i in range(0, shape[0] - size + 1, stride)",
    "for j in range(0, shape[1] - size + 1, stride)",
)
COUNT, WINDOW = "(n + stride - 1) // stride", "2 * i : 2 * i + 2, 2 * j : 2 * j + 2"

# For each slip: its line, a right answer, and pieces of that with what to put in their place.
SLIPS = {
    "`^` is not a power": (5, AVERAGE, "size**2", "size ^ 2"),
    "`=+` is not `+=`": (7, BACK, "+= dy", "=+ dy"),
    "One list, repeated": (4, BY_LOOPS, ROWS, "[[0] * (width // 2)] * (height // 2)"),
    "`np.maximum` compares only two arrays": (3, BY_SLICES, "x[1::2])", "x[::2], x[1::2])"),
    "`max` compares whole rows": (6, POOL, f"x[{WINDOW}].max()", f"max(max(x[{WINDOW}].tolist()))"),
    "`max` and `maximum` are different": (3, BY_SLICES, "np.maximum(x", "np.max(x"),
    "A method is not called": (6, POOL, ".max()", ".max"),
    "Two pairs of square brackets": (6, POOL, "2, 2 * j", "2][2 * j"),
    "An exception is not raised": (6, PARSE, "raise ", ""),
    "A slice that ends at -0": (
        6,
        BY_CROPPING,
        "-bottom or None",
        "-bottom",
        "-right or None",
        "-right",
    ),
    "A statement too many": (4, BY_SLICES, "    return", "    rows = rows * 2\n    return"),
    "A term too many": (5, AVERAGE, "size**2", "size**2 * len(dy)"),
    "A condition too many": (7, BACK, "dx[top + row", "if window.max() > 0: dx[top + row"),
    "A statement is indented too far": (7, POOL, "    return", "        return"),
    "A statement is not indented far enough": (7, BY_COUNTER, "    k += 1", "k += 1"),
    "One array is stored many times": (6, BY_APPENDING, "plane.copy()", "plane"),
    "A value is never reset": (6, BY_LOOPS, RESET, "", "for j", "best = -np.inf\n        for j"),
    "A value is reset too often": (8, BY_LOOPS, RESET + LOOP, LOOP + " " * 16 + RESET[:15]),
    "A counter never advances": (3, BY_COUNTER, "k += 1", ""),
    "The best value is never updated": (
        4,
        ANSWERS["find_winner"],
        "best, best_row, best_col = window[row, col], ",
        "best_row, best_col = ",
    ),
    "`break` ends only one loop": (10, BY_BREAK, "else: continue\n            break", ""),
    "A result is not kept": (
        3,
        BY_SLICES,
        "rows = ",
        "rows = x[::2]; ",
        "maximum(x[::2]",
        "maximum(rows",
    ),
    "Values are overwritten too early": (
        6,
        BY_CELLS,
        "blurred = list(peaks)",
        "",
        "blurred",
        "peaks",
    ),
    "A value is replaced, not accumulated": (5, FIELD, "*= stride", "= stride"),
    "The old value is read from another cell": (7, BACK, "+= dy", "= dx[row, col] + dy"),
    "A repeated index counts only once": (
        4,
        BY_ADD_AT,
        "np.add.at(dx.ravel(), indices, dy)",
        "dx.ravel()[indices] += dy",
    ),
    "Writing to a copy": (4, BY_ADD_AT, "ravel", "flatten"),
    "A missing copy": (4, BY_CELLS, "list(peaks)", "peaks"),
    "An array is changed in place": (
        2,
        MEAN,
        "sums = (tokens * mask[:, :, None])",
        "tokens *= mask[:, :, None]; sums = tokens",
    ),
    "An array of integers": (2, BORDER, "np.empty(x.shape)", "np.zeros_like(x)"),
    "Integers in place of floats": (2, BORDER, "empty(x.shape)", "empty(x.shape, int)"),
    "The array does not start from zeros": (2, BACK, "np.zeros", "np.ones"),
    "A negative start of a slice": (4, BORDER, "max(i - 1, 0)", "i - 1", "max(j - 1, 0)", "j - 1"),
    "A negative start of a range": (4, BY_BOUNDS, "max(top, 0)", "top"),
    "The padding can win": (3, DARKNET, ", constant_values=-np.inf", ""),
    "Negative values are removed": (3, BY_SLICES, "x[1::2])", "np.maximum(x[1::2], 0))"),
    "An integer start value": (4, BY_LOOPS, ROWS, "np.tile(0, (height // 2, width // 2))"),
    "A value that should not win": (7, BY_LOOPS, "-np.inf", "0"),
    "Missing brackets": (5, AVERAGE, "size**2", "size * size"),
    "Too much is inside the brackets": (4, LENGTH, "// stride + 1", "// (stride + 1)"),
    "A float that is not quite whole": (2, SAME, COUNT, "int(np.ceil(n * 0.1 / stride * 10))"),
    "Rounding in the wrong direction": (2, SAME, COUNT, "round(n / stride)"),
    "`/` gives a float": (5, POOL, "range(width // 2)", "range(width / 2)"),
    "`//` rounds down": (2, SAME, COUNT, "n // stride"),
    "The comparison is wrong for equal values": (4, ANSWERS["find_winner"], "> best", ">= best"),
    "Floats are compared exactly": (
        2,
        ANSWERS["name_the_system"],
        "not np.isclose(y[0, 0], x[:2, :2].mean())",
        "y[0, 0] != np.exp(np.log(x[:2, :2].mean()))",
    ),
    "The wrong condition": (5, BORDER, '== "real"', '== "real" or "padded"'),
    "Spaces inside the text are removed": (
        2,
        PARSE,
        "if text.strip().lower()",
        "text = text.replace(' ', '').lower()\n    if text",
    ),
    "The text can have capital letters": (2, PARSE, ".lower()", ""),
    "The text can have spaces": (2, PARSE, ".strip()", ""),
    "The text is not cleaned": (2, PARSE, ".strip().lower()", ""),
    "An axis is missing": (3, MEAN, ", keepdims=True", ""),
    "No axis is given": (2, MEAN, ".sum(axis=1)", ".sum()"),
    "The wrong axis": (2, MEAN, ".sum(axis=1)", ".sum(axis=0)"),
    "Numbers are used as positions": (
        3,
        MEAN,
        "sums / mask.sum(axis=1, keepdims=True)",
        "[t[m].mean(0) for t, m in zip(tokens, mask)]",
    ),
    "The whole array is repeated": (
        2,
        BY_KRON,
        "kron(dy, np.ones((size, size)))",
        "tile(dy, (size, size))",
    ),
    "A result that can be too short": (
        4,
        BY_ADD_AT,
        "np.add.at(dx.ravel(), indices, dy)",
        "dx = np.bincount(indices.ravel(), dy.ravel()).reshape(shape)",
    ),
    "The wrong function": (6, POOL, ".max()", ".mean()"),
    "Two offsets are swapped": (7, BACK, "top + row, left + col", "top + col, left + row"),
    "The wrong order": (2, POOL, "height, width =", "width, height ="),
    "Rows and columns swapped": (7, POOL, "return y", "return y.T"),
    "The loop runs in the wrong direction": (4, BACKWARDS, "reversed(layers)", "layers"),
    "Two values have changed places": (
        4,
        POOL,
        "i in range(height",
        "i in range(width",
        "j in range(width",
        "j in range(height",
    ),
    "The loops are nested in the wrong order": (
        4,
        BY_COUNTER,
        HEADS[0],
        "outer",
        HEADS[1],
        HEADS[0],
        "outer",
        HEADS[1],
    ),
    "Statements in the wrong order": (4, FIELD, STEPS[1], "", STEPS[0], "; ".join(STEPS[::-1])),
    "A loop runs too far": (4, BY_COUNTER, "shape[0] - size + 1", "shape[0]"),
    "A value is 1 too large": (4, LENGTH, "stride + 1", "stride + 2"),
    "A value is 1 too small": (6, POOL, "+ 2", "+ 1"),
    "Brackets are needed": (2, LENGTH, "(size - 1)", "size - 1"),
    "Adding 1 is not rounding up": (2, SAME, COUNT, "n // stride + 1"),
    "The wrong operator": (5, AVERAGE, "size**2", "(size * 2)"),
    "The end of a slice is not a length": (5, BACK, "top + size", "size", "left + size", "size"),
    "A value can be negative": (4, SAME, "max(0, needed - n)", "needed - n"),
    "An index passes the end": (3, BY_CELLS, "(i + 1) % len(signal)", "i + 1"),
    "The wrong sign": (2, ANSWERS["max_blur_pool"], "signal, -1", "signal, 1"),
    "The wrong variable": (4, BACK, "* stride", "* size"),
    "A missing step": (
        4,
        BY_COUNTER,
        ", stride):\n  ",
        "):\n  ",
        "size):\n    image",
        "size, stride):\n    image",
    ),
    "A missing factor": (2, ANSWERS["padded_max"], "2 * padding", "padding"),
    "The wrong number": (3, ANSWERS["max_blur_pool"], "/ 4", "/ 2"),
    "A fixed number": (5, AVERAGE, "size**2", "4"),
    "A missing factor or divisor": (6, POOL, WINDOW, "i : i + 2, j : j + 2"),
    "The wrong array or variable": (3, MEAN, "return sums", "return mask"),
    "A missing term": (3, SAME, "(count - 1)", "count"),
}


def check_slip(source, *edits):
    name = source.partition("def ")[2].partition("(")[0]
    return name, check_source(name, with_slip(source, *edits))


def test_every_slip_has_a_test():
    assert list(SLIPS) == [slip.name for slip in slips.SLIPS]


@pytest.mark.parametrize("slip", thinned(SLIPS, 10))
def test_a_slip_is_found_on_its_line(slip, monkeypatch):
    found = []
    describe = faulty_lines.described

    def noting(copy, first, *second):
        found.append(first.slip.name)
        return describe(copy, first, *second)

    monkeypatch.setattr(faulty_lines, "described", noting)
    line, *slipped = SLIPS[slip]
    _, verdict = check_slip(*slipped)
    assert found == [slip], verdict.mistake
    assert f"line {line}, “" in verdict.mistake and "``" not in verdict.parts[0]


def test_the_verdict_quotes_the_line_and_only_the_hint_has_the_edit():
    name, verdict = check_slip(FIELD, "jump *= stride", "jump=stride  # <b>")
    assert "line 5, “jump=stride  # <b>”" in verdict.mistake and "*=" not in repr(verdict)
    assert "<b>" not in verdict._repr_html_()
    assert "-        jump = stride\n+        jump *= stride" in repr(hint(name))
    assert check_source(name, FIELD) and "last answer" not in repr(hint(name))


def test_code_that_should_not_be_there_is_removed_and_not_cancelled():
    counting = "hits[i : i + size, j : j + size] += 1\n            k += 1"
    edits = "    image, k", "    hits = np.zeros(shape)\n    image, k", "k += 1", counting
    _, verdict = check_slip(BY_COUNTER, *edits, "return image", "return image / hits.clip(1)")
    assert verdict.mistake.startswith("A statement too many") and "averaged" in verdict.mistake


@pytest.mark.parametrize(("divisor", "last", "line"), [("mean", "sum", 4), ("sum", "mean", 5)])
def test_a_mean_for_a_sum_is_not_cancelled_by_a_second_mean(divisor, last, line):
    source = f"""def softmax_pool(x, beta):
    windows = np.stack([x[::2, ::2], x[::2, 1::2], x[1::2, ::2], x[1::2, 1::2]])
    powers = np.exp(beta * windows - (beta * windows).max(axis=0))
    weights = powers / powers.{divisor}(axis=0)
    return np.{last}(weights * windows, axis=0)"""
    assert f"line {line}, “" in check_source("softmax_pool", source).mistake


def test_an_edit_that_can_pass_by_chance_is_named_as_a_possible_cause():
    _, verdict = check_slip(*SLIPS["A missing factor"][1:])
    assert verdict.mistake.startswith("Perhaps a missing factor. Look at line")


def test_an_integer_fill_value_is_not_said_to_win_the_maximum():
    source = BY_LOOPS.replace(
        "[[0] * (width // 2) for _ in range(height // 2)]", "np.full((height // 2, width // 2), 0)"
    )
    assert check_source("max_pool_2x2", source).mistake.startswith("Integers in place of floats")


def test_a_removed_statement_is_not_put_back_by_a_second_edit():
    slip = "if text.strip().lower()", "text = ''.join(text.lower().split())\n    if text"
    assert "second mistake" not in check_slip(PARSE, *slip)[1].mistake


def test_two_guesses_are_not_combined():
    source = """def activation_map(maps, head, label):
    total = maps[0]
    for c in range(1, len(maps)):
        total = total + head[label, c] * maps[c]
    return total"""
    assert check_source("activation_map", source).mistake.startswith("The wrong weights")


def test_swapped_branches_are_not_called_a_condition_that_is_1_too_large():
    source = "def max_pool_2x2(x):\n y, ok = x.reshape(len(x) // 2, 2, -1, 2).max((1, 3)), True\n"
    verdict = check_source("max_pool_2x2", source + " return None if ok else y")
    assert verdict.mistake.startswith("The wrong order. Look at line 3")


def test_an_incomplete_window_is_not_cured_by_a_length_that_is_1_less():
    cases = [case for case, _ in EXERCISES["max_backward"].answer_key]
    assert any(len(case["x"]) % case["size"] > 1 for case in cases)


def test_an_exception_on_another_line_is_not_explained_as_the_effect():
    _, verdict = check_slip(POOL, "height, width =", "width, height =")
    assert "Error" in repr(verdict) and "The effect" not in verdict.mistake


def test_two_slips_are_both_named():
    _, verdict = check_slip(
        BY_ADD_AT, "ravel", "flatten", "np.zeros(shape)", "np.zeros(shape, int)"
    )
    assert "line 4" in verdict.mistake
    assert "second mistake, in “dx = np.zeros(shape, int)”" in verdict.mistake


def test_a_slip_is_found_in_a_helper_a_method_and_a_lambda():
    helper = "def half(n):\n    return n / 2\n" + with_slip(POOL, "width // 2", "half(width)")
    assert "line 2, “return n / 2”" in check_source("max_pool_2x2", helper).mistake
    backend = with_slip(ANSWERS["MaxBackend"], "] +=", "] =")
    assert "not accumulated. Look at line 14" in check_source("MaxBackend", backend).mistake
    formula = "output_length = lambda n, k, s, d: n - (d * (k - 1) + 1) // s + 1"
    assert check_source("output_length", formula).mistake.startswith("Missing brackets")


def test_an_example_that_lacks_a_copy_is_told_so():
    source = "def f():\n a = np.array([[1, 2], [3, 4]])\n b = a\n b[:] = 5 - a\n return a, b"
    assert (
        "missing copy. Look at line 3"
        in check("two_inputs_one_output", run_cell(source)["f"]).mistake
    )


def test_an_edit_that_writes_to_a_global_array_writes_to_a_copy():
    source = with_slip(BY_ADD_AT, "    return", "    blank.flatten()[0] = 1\n    return 7 *")
    names = run_cell(source, blank=np.zeros((9, 9)))
    before = dict(names)
    assert not check("backward_from_indices", names["backward_from_indices"])
    assert not names["blank"].any() and names.keys() == before.keys()
    assert all(names[key] is before[key] for key in names)
