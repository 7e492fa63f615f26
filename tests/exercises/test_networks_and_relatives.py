"""The exercises of lessons 16 and 17, answered as a learner would answer them."""

import pytest

from lesson_lib.exercises.catalogue import EXERCISES
from tests.exercises.learner import check_by_results, check_source
from tests.sweeps import thinned

SHIFT = "scores - scores.max(axis=0)"
COUNT = "mask.sum(axis=1, keepdims=True)"
MASKED = "(tokens * mask[:, :, None])"

# For each exercise: (the mistake, a piece of a right answer, what to put in its place).
SLIPS = {
    "activation_map": [
        ("Negative values are lost", "axis=0)", "axis=0).clip(0)"),
        ("The places are averaged", "axis=0)", "axis=0).mean()"),
        ("The channels are not added up", ".sum(axis=0)", ""),
    ],
    "flat_head": [
        ("The channels alternate", "repeat(head, cells, axis=1)", "tile(head, (1, cells))"),
    ],
    "softmax_pool": [
        ("Large scores give a wrong result", SHIFT, "scores"),
        (
            "A large negative beta gives a wrong result",
            SHIFT,
            "beta * (windows - windows.max(axis=0))",
        ),
        ("A window of low scores gives a wrong result", SHIFT, "scores - scores.max()"),
        ("The scores are averaged", "powers * windows", "powers * scores"),
        ("The shifted scores are averaged", "powers * windows", f"powers * ({SHIFT})"),
    ],
    "masked_mean": [
        ("The mask is ignored", f"sums / {COUNT}", "tokens.mean(axis=1)"),
        ("The wrong divisor", COUNT, "tokens.shape[1]"),
        ("The padding is in the sum", MASKED, "tokens"),
        ("One count for the whole batch", COUNT, "mask.sum()"),
        (
            "The padding is assumed to be at the end",
            f"sums / {COUNT}",
            "[t[: int(m.sum())].mean(0) for t, m in zip(tokens, mask)]",
        ),
    ],
}
OTHER_WAYS = {
    "activation_map": """
def activation_map(maps, head, label):
    return sum(weight * plane for weight, plane in zip(head[label], maps))
""",
    "flat_head": """
def flat_head(head, height, width):
    return np.kron(head, np.full(height * width, 1 / height / width))
""",
    "softmax_pool": """
def softmax_pool(x, beta):
    y = np.zeros((len(x) // 2, x.shape[1] // 2))
    for i, j in np.ndindex(y.shape):
        window = x[2 * i : 2 * i + 2, 2 * j : 2 * j + 2]
        y[i, j] = np.average(window, weights=np.exp(beta * window - (beta * window).max()))
    return y
""",
    "masked_mean": """
def masked_mean(tokens, mask):
    return tokens.mean(axis=1, where=mask[..., None] > 0)
""",
}


@pytest.mark.parametrize(
    ("name", "mistake", "old", "new"),
    thinned([(name, *slip) for name in SLIPS for slip in SLIPS[name]], 4),
)
def test_a_slip_is_named(name, mistake, old, new):
    verdict = check_by_results(name, old, new)
    assert not verdict and verdict.mistake.startswith(mistake)


@pytest.mark.parametrize("name", SLIPS)
def test_each_known_mistake_is_tried(name):
    assert {known.name for known in EXERCISES[name].mistakes} == {slip[0] for slip in SLIPS[name]}


@pytest.mark.parametrize("name", OTHER_WAYS)
def test_another_right_answer_passes(name):
    assert check_source(name, OTHER_WAYS[name])
