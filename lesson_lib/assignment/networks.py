"""Test that a student's network uses their pooling, and that its gradients are right."""

from copy import deepcopy

import numpy as np

from lesson_lib.assignment.answers import Answer, attempt, fault, name_of, pair_from, result_of
from lesson_lib.core.arrays import Array
from lesson_lib.diagnosis.runs import agree, numbers

Weights = dict[str, Array]
IMAGES_SHAPE = (3, 1, 8, 8)
SCORES_SHAPE = (3, 10)
STEP = 1e-7


def require_network(
    forward: Answer, backward: Answer, weights: Weights, pooling: tuple[Answer, Answer]
) -> None:
    """Test `forward(images, weights)` and `backward(dscores, cache)`, which must call `pooling`."""
    random = np.random.RandomState(0)
    images = random.standard_normal(IMAGES_SHAPE)
    dscores = random.standard_normal(SCORES_SHAPE)
    pool_forward, pool_backward = pooling

    result = run_with(pool_forward, forward, images, deepcopy(weights))
    scores, cache = pair_from(forward, result)
    if np.shape(scores) != SCORES_SHAPE:
        advice = f"For 3 images, scores must have the shape {SCORES_SHAPE}, not {np.shape(scores)}."
        raise fault(forward, "Wrong shape", advice)

    gradients = run_with(pool_backward, backward, dscores.copy(), cache)
    for name, weight in weights.items():
        gradient = numbers(gradients.get(name)) if isinstance(gradients, dict) else None
        if gradient is None or gradient.shape != weight.shape:
            advice = f'Return a dict in which `"{name}"` is an array of shape {weight.shape}.'
            raise fault(backward, "A gradient is missing", advice)
        direction = random.standard_normal(weight.shape)
        moved_scores, _ = forward(images, weights | {name: weight + STEP * direction})
        measured = np.sum((moved_scores - scores) * dscores) / STEP
        if not agree(measured, np.sum(gradient * direction)):
            advice = (
                f'The gradient for `"{name}"` differs from the numerical one. Call the backward '
                "function of every layer, from the last to the first, each with its own cache."
            )
            raise fault(backward, "A wrong gradient", advice)


def run_with(layer: Answer, answer: Answer, *arguments: object) -> object:
    """Return `answer(*arguments)`, if that calls `layer`."""
    outcome, calls = attempt(answer, *arguments)
    result = result_of(answer, outcome)
    if getattr(layer, "__code__", None) not in calls.functions:
        raise fault(answer, "It does not use your pooling", f"It must call `{name_of(layer)}`.")
    return result
