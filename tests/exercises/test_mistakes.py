"""Every known mistake, made as a learner would make it, gets its own diagnosis."""

import pytest

from lesson_lib.exercises import check
from lesson_lib.exercises.catalogue import EXERCISES
from tests.exercises.learner import ANSWERS, check_by_results, check_source, with_slip
from tests.sweeps import thinned

pytestmark = pytest.mark.extra

ROUTE = "dx[top + row, left + col] += dy[i, j]"
WHOLE = "dx[top : top + size, left : left + size] += dy[i, j] * "
TIED = "(window == window.max())"
TIES = [
    ("Full gradient to every tie", ROUTE, WHOLE + TIED),
    ("Ties are split", ROUTE, f"{WHOLE}{TIED} / {TIED}.sum()"),
    ("The last tie wins", "window.argmax()", f"np.flatnonzero({TIED})[-1]"),
]
WON = "np.arange(size * size) == windows.argmax(axis=-1, keepdims=True)"
MASK = "(windows == windows.max(-1, keepdims=True))"
BLUR = "(np.roll(peaks, 1) + 2 * peaks + np.roll(peaks, -1)) / 4"

# For each exercise: (words of the diagnosis, a piece of a right answer, what to put in its place).
SLIPS = {
    "max_pool_2x2": [
        ("never below 0", ".max()", ".max(initial=0)"),
        (
            "depends on columns 1 to 2 of x. It should depend on columns 2 to 3",
            "2 * i : 2 * i + 2, 2 * j : 2 * j + 2",
            "i : i + 2, j : j + 2",
        ),
        ("Four in a row", "return y", "return x.reshape(-1, 4).max(1).reshape(y.shape)"),
        ("Fractions are lost", "width // 2))", "width // 2), int)"),
        ("right when the input is square", "height, width =", "width, height ="),
        ("Rows and columns swapped", "return y", "return y.T"),
        ("0 rows in place of 1", "return y", "return y[:-1]"),
        ("Changing the input", "np.empty((height // 2, width // 2))", "x[::2, ::2]"),
        ("Nothing returned", "return y", "y"),
    ],
    "output_length": [
        ("An off-by-one size", "stride + 1", "stride"),
        ("size is ignored", "last_start // stride + 1", "n // stride"),
        ("dilation is ignored", "dilation * (size - 1) + 1", "size"),
        ("One gap too many", "(size - 1) + 1", "size"),
    ],
    "same_padding": [
        (
            "have changed places",
            "total // 2, total - total // 2",
            "total - total // 2, total // 2",
        ),
        ("odd cell is lost", "total - total // 2", "total // 2"),
        ("stride is ignored", "max(0, needed - n)", "size - 1"),
    ],
    "border_average": [
        ("padding included", "real.size", "9"),
        ("number of real cells", "else 9", "else real.size"),
        ("Zeros are taken", "real.size", "np.count_nonzero(real)"),
        (
            "edge cells are repeated",
            "real.sum() / (real.size if",
            "np.pad(x, 1, 'edge')[i : i + 3, j : j + 3].mean() if divisor == 'real' "
            "else real.sum() / (1 if",
        ),
    ],
    "bin_edges": [
        ("One size for every bin", "(start, stop)", "(n // bins * i, n // bins * (i + 1))"),
        (
            "not quite whole",
            "i * n // bins",
            "np.floor(i * (n / bins))",
            "((i + 1) * n + bins - 1) // bins",
            "np.ceil((i + 1) * (n / bins))",
        ),
        ("off-by-one stop", "(start, stop)", "(start, stop - 1)"),
    ],
    "max_backward": [
        *TIES,
        ("maximum is sent back", "+= dy[i, j]", "= window.max()"),
        ("in the whole of x", "top + row, left + col", "x == window.max()"),
        ("dy is ignored", "+= dy[i, j]", "= 1"),
        ("corner is missing", "top + row, left + col", "row, col"),
        ("Changing the input", "    return dx", "    dy *= 0\n    return dx"),
    ],
    "average_backward": [
        ("No divisor", " / size**2", ""),
        ("dx has the shape of x", "np.zeros(shape)", "np.zeros(np.multiply(dy.shape, size))"),
    ],
    "overlapping_backward": [*TIES, ("assigned, not added", "+= dy[i, j]", "= 0 + dy[i, j]")],
    "find_winner": [
        ("Never below −99", "window[0, 0], 0, 0", "-99, 0, 0"),
        ("outside the window", "window[0, 0], 0, 0", "-np.inf, -1, -1"),
        ("The last tie wins", "> best", ">= best"),
    ],
    "padded_max": [
        (
            "Zero padding under max",
            "x[max(top, 0) : top + size, max(left, 0) : left + size]",
            "np.pad(x, padding)[i * stride :, j * stride :][:size, :size]",
        ),
        ("never below 0", ".max()", ".max(initial=0)"),
        ("moves inwards", "top + size", "max(top, 0) + size", "left + size", "max(left, 0) + size"),
        (
            "wrap around",
            "max(top, 0) : top + size, max(left, 0) : left + size",
            "np.ix_(range(top, min(top + size, len(x))), range(left, min(left + size, len(x.T))))",
        ),
        ("start at these rows of x: -1 and 1", "stride + 1", "stride"),
    ],
    "my_col2im": [
        ("assigned, not added", "+=", "="),
        ("Shapes that do not match", "shape[1]", "shape[0]"),
        (
            "Overlaps are averaged",
            "return image",
            "return image / trace(image, PoolSpec('avg', size, stride, divisor=1)).dx.clip(1)",
        ),
    ],
    "pool_channels": [
        ("Mixed channels", "(1, 3, 0, 2, 4)", "((1, 3, 2, 4, 0))[:]"),
        ("wrong places", "(1, 3, 0, 2, 4)", "(0, 1, 3, 2, 4)"),
    ],
    "backward_from_indices": [
        ("assigned, not added", "+=", "="),
        ("An index out of bounds", "shape[1]", "shape[0]"),
    ],
    "MaxBackend": [
        ("assigned, not added", "+=", "="),
        ("every tie", "[winner] +=", f" += {TIED} *"),
        ("Mixed channels", "axis=(2, 3)", ""),
        ("Mixed channels", "max(axis=(2, 3))", "max(axis=(1, 2, 3))[:, None]"),
        (
            "stores data on self",
            "x.copy() if training else None",
            "vars(self).update(x=x) or vars(self)",
            "dx = np.zeros(kept.shape)",
            "kept = self.x; dx = np.zeros(kept.shape)",
        ),
    ],
    "parse_padding": [
        (
            "interleaved",
            "tuple(size for size in sizes for _ in range(4 // len(sizes)))",
            "sizes * (4 // len(sizes))",
        ),
    ],
    "uneven_backward": [
        ("assumed to be equal", "+ bottom", "+ top", "+ right", "+ left"),
        ("The wrong divisor", "dy / counts", "dy / size**2"),
    ],
    "max_kernel": [
        ("never below 0", "best = x[i * size, j * size]", "best = 0.0"),
        ("Not compiled", "@numba.njit\n", ""),
        ("wrong once compiled", "return y", "return y * (2**62 * size * 2 > 0)"),
    ],
    "im2col_bytes": [
        ("divided by itemsize", " * itemsize", ""),
        ("divided by the number of channels", "channels * ", ""),
        ("divided by the square of size", "size * size * ", ""),
        ("Too many windows", "down * across", "(height // stride) * (width // stride)"),
    ],
    "name_the_system": [
        ("keras for every pytorch", "not np.isclose", "np.isclose"),
        ("flax for every pytorch", "==", "!="),
    ],
    "receptive_field": [
        ("Strides are ignored", "jump *= stride", "pass"),
        ("counts too early", "(size - 1) * jump", "(size - 1) * jump * stride"),
        ("in the wrong order", "in layers:", "in layers[::-1]:"),
    ],
    "first_unit_gradient": [
        ("Every output", "dy[0, 0]", "dy[:]"),
        ("Max in place of average", '"avg"', '"max"'),
    ],
    "max_blur_pool": [
        ("after the stride", "signal, -1))", "signal, -1))[::2]", "blurred[::2]", "blurred"),
        (
            "before the max",
            "np.maximum(signal, np.roll(signal, -1))",
            "signal",
            "blurred[::2]",
            "np.maximum(blurred[::2], blurred[1::2])",
        ),
        ("the one before it", "signal, -1", "signal, 1"),
        ("sees 0 beyond each end", BLUR, "np.convolve(peaks, [1, 2, 1], 'same') / 4"),
        ("always 4 times", " / 4", ""),
    ],
    "batch_backward": [
        ("every tie", WON, MASK),
        ("Ties are split", WON, f"{MASK} / {MASK}.sum(-1, keepdims=True)"),
        (
            "last tie wins",
            WON,
            "np.arange(size**2)[::-1] == windows[..., ::-1].argmax(-1)[..., None]",
        ),
        ("not swapped back", ".swapaxes(3, 4).reshape(x.shape)", ".reshape(x.shape)"),
    ],
}

PORT = {"kernel_size": 3, "stride": 2}
WRONG_EXAMPLES = [
    ("two_inputs_one_output", "share a cell", ([[1, 2], [3, 4]], [[0, 0], [0, 4]])),
    ("two_inputs_one_output", "outputs differ", ([[1, 2], [3, 4]], [[0, 0], [0, 0]])),
    ("lengths_that_give_7", "does not give 7", [22, 23, 24, 25]),
    ("lengths_that_give_7", "are missing", 23),
    ("break_zero_padding", "No positive number", [[-1]]),
    ("break_zero_padding", "never wins", [[-1, 5]]),
    ("fail_gradient_check", "check passes", [[1, 1], [1, 5]]),
    ("keras_to_pytorch", "would refuse", PORT | {"strides": 2}),
    ("keras_to_pytorch", "shapes differ", PORT),
    ("keras_to_pytorch", "different windows", PORT | {"padding": 1, "count_include_pad": False}),
    ("keras_to_pytorch", "The wrong divisor", PORT | {"padding": (0, 1), "ceil_mode": True}),
    ("worst_signal", "stay the same", [0, 0, 1, 1, 0, 0, 1, 1]),
    ("pooling_hurts", "The maxima differ", ([[2, 0], [0, 0]], [[0, 1], [1, 0]])),
    ("pooling_hurts", "The averages differ", ([[1, 0], [0, 0]], [[0, 1], [1, 0]])),
    ("pooling_hurts", "The stride gives the same", ([[0, 1], [0, 0]], [[0, 0], [1, 0]])),
]


def diagnosis(verdict):
    assert not verdict
    assert verdict.mistake == repr(verdict).splitlines()[1]
    return verdict.mistake


@pytest.mark.parametrize(
    ("name", "words", "edits"),
    thinned([(name, words, edits) for name in SLIPS for words, *edits in SLIPS[name]], 8),
)
def test_a_slip_in_the_code_is_named(name, words, edits):
    verdict = check_by_results(name, *edits)
    assert words in diagnosis(verdict), repr(verdict)


@pytest.mark.parametrize(("name", "words", "example"), WRONG_EXAMPLES)
def test_a_wrong_example_is_named(name, words, example):
    assert words in diagnosis(check(name, example))


@pytest.mark.parametrize("name", sorted({*SLIPS, *(name for name, *_ in WRONG_EXAMPLES)}))
def test_each_known_mistake_has_a_test(name):
    tested = [slip[0] for slip in SLIPS.get(name, [])]
    tested += [words for example, words, _ in WRONG_EXAMPLES if example == name]
    texts = {f"{known.name}. {known.advice}": known.name for known in EXERCISES[name].mistakes}
    named = {title for text, title in texts.items() if any(words in text for words in tested)}
    assert named == set(texts.values())


UNLISTED = [
    ("max_pool_2x2", "never below −1e9", ".max()", ".max(initial=-1e9)"),
    ("max_pool_2x2", "on column 1 of row 1 of x", ".max()", "[-1, -1]"),
    ("max_pool_2x2", "an average of each window", ".max()", ".mean()"),
    ("max_pool_2x2", "does not depend on x[1,1]", ".max()", ".flat[:3].max()"),
    ("max_pool_2x2", "not an integer", "range(width // 2)", "range(width / 2)"),
    ("max_pool_2x2", "never set", "range(width // 2)", "range(1, width // 2)"),
    ("output_length", "1 too large", "last_start // stride", "-(-last_start // stride)"),
    ("border_average", "wrong for integers", "np.empty(x.shape)", "np.zeros_like(x)"),
    ("border_average", "only one row or column", "real.size", "max(real.size, 4)"),
    ("max_backward", "wrong for integers", "np.zeros(x.shape)", "np.zeros_like(x)"),
    ("max_backward", "Sizes are compared", "window.argmax()", "abs(window).argmax()"),
    ("max_backward", "Signs are lost", "+= dy[i, j]", "+= abs(dy[i, j])"),
    ("average_backward", "weight 1/4, not 1/9", "size**2", "4"),
    ("parse_padding", "capital letters", ".lower()", ""),
    ("parse_padding", "Bad input is accepted", "not in (1, 2, 4)", "> 4"),
    ("parse_padding", "The wrong exception", "ValueError(", "TypeError("),
    (
        "receptive_field",
        "the field after each layer is 3 and 4",
        "field += (size - 1) * jump",
        "field *= size",
    ),
    ("im2col_bytes", "depends on itemsize, and yours does not", "size * itemsize", "size + 1"),
    ("first_unit_gradient", "every cell is 2 times", "dy[0, 0] = 1", "dy[0, 0] = 1 + len(layers)"),
    (
        "max_blur_pool",
        "Apart from its first cell",
        "blurred[::2]",
        "np.r_[blurred[0] ** 3, blurred[2::2]]",
    ),
    ("activation_map", "head is ignored", "weights[:, None, None] * ", ""),
    ("softmax_pool", "beta is ignored", "beta * windows", "windows"),
    ("darknet_maxpool", "The padding wins", "-np.inf", "0"),
    ("receptive_field", "more than two layers", "jump *= stride", "jump = stride"),
]


@pytest.mark.parametrize(("name", "words", "old", "new"), thinned(UNLISTED, 4))
def test_a_slip_that_no_exercise_lists_is_described(name, words, old, new):
    assert words in diagnosis(check_by_results(name, old, new))


START = "window[0, 0], 0, 0"
FOUND_BY_AN_EDIT = [
    ("output_length", "/ gives a float", "//", "/"),
    ("same_padding", "can be negative", "max(0, needed - n)", "needed - n"),
    ("bin_edges", "// rounds down", " + bins - 1", ""),
    ("bin_edges", "your stop is 1 too large", " + bins - 1", " + bins"),
    ("average_backward", "the right one times size", "size**2", "size"),
    ("find_winner", "should not win", START, "0, 0, 0"),
    ("find_winner", "should not win", START, "np.finfo(float).min, 0, 0"),
    ("my_col2im", "Rows and columns swapped", "reshape(size, size)", "reshape(size, size).T"),
    ("uneven_backward", "top in height + top", "+ bottom", "+ top"),
    ("im2col_bytes", "1 too small", "stride + 1", "stride"),
    ("activation_map", ".mean does not", ".sum(", ".mean("),
    ("flat_head", "weight 1, not 1/2", " / cells", ""),
    ("flat_head", "No axis is given", ", axis=1", ""),
]


@pytest.mark.parametrize(("name", "words", "old", "new"), thinned(FOUND_BY_AN_EDIT, 6))
def test_a_common_slip_that_no_exercise_lists_is_located(name, words, old, new):
    said = diagnosis(check_source(name, with_slip(ANSWERS[name], old, new)))
    assert words in said and "Look at line" in said


def test_a_backend_cannot_pass_by_storing_the_negative_of_x_on_self():
    edits = "x.copy() if training else None", 'vars(self).update(x=-x) or "kept"'
    assert not check_by_results("MaxBackend", *edits, "dx = np.z", "kept = self.x; dx = np.z")


def test_failing_only_where_the_input_is_not_square_is_not_called_a_swap():
    verdict = check_by_results("max_pool_2x2", "return y", "return y + (height != width)")
    assert "swapped" not in verdict.mistake and "not square" in verdict.mistake


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("max_pool_2x2", "pool2d(a[0][None], PoolSpec())[0]"),
        ("max_backward", "trace(a[0], PoolSpec('max', a[2]), a[1]).dx.tolist()"),
        ("output_length", "PoolSpec('max', *a[1:3], dilation=a[3]).output_shape([a[0]] * 2)[0]"),
    ],
)
def test_an_answer_that_only_calls_the_library_is_told_so(name, body):
    verdict = check_source(name, f"from lesson_lib import trace\n{name} = lambda *a: {body}")
    assert "not the exercise" in diagnosis(verdict)


def test_a_tie_mask_does_not_hide_a_second_fault():
    alone = check_by_results("max_backward", ROUTE, WHOLE + TIED)
    assert "Ties are the only fault" in diagnosis(alone)
    doubled = check_by_results("max_backward", ROUTE, f"{WHOLE}{TIED} * 2")
    assert "always 2 times" in diagnosis(doubled) and "only fault" not in doubled.mistake


def test_the_input_shown_is_the_one_that_the_explanation_is_about():
    loop = "for i in range(len(peaks)): peaks[i] = np.roll(peaks, 1 - i)[:3] @ [0.25, 0.5, 0.25]"
    verdict = check_by_results(
        "max_blur_pool", "    blurred =", f"    {loop}\n    blurred = peaks  #"
    )
    assert "depends on cells 0 to 5" in diagnosis(verdict)
    assert len(verdict.parts[2].panels[0].planes[""][0]) == 6


def test_axes_have_the_names_that_the_exercise_gives_them():
    shifted = check_by_results("masked_mean", "tokens * mask", "np.roll(tokens, 1, 1) * mask")
    assert "It should depend on tokens 0 to 1" in diagnosis(shifted)
    assert "sentence 0" in repr(shifted) and "plane" not in repr(shifted)
    last = check_by_results("activation_map", ".sum(axis=0)", "[-1]")
    assert "depend on channels 0 to 1" in diagnosis(last) and "on its own" not in last.mistake
