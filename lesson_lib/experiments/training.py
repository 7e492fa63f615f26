"""Train the tiny network, and compare downsampling layers over several seeds."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from lesson_lib.core import fields
from lesson_lib.core.arrays import Array
from lesson_lib.core.spec import PoolSpec
from lesson_lib.experiments.digits import Examples, Question, Task, make_task
from lesson_lib.experiments.network import Network, Pooling, softmax
from lesson_lib.jit import HAS_COMPILER

BATCH = 50
EPOCHS = 6
RATE = 0.03

Job = tuple[str, int]  # a layer's name and a seed


class Run(NamedTuple):
    network: Network
    accuracies: list[float]  # on the test set: before training, and after each epoch
    training_accuracy: float  # at the end, on the examples that it learned from


def can_train() -> bool:
    """Return whether many networks can be trained quickly here. If not, print the reason."""
    if not HAS_COMPILER:
        print(
            "This code cell needs Numba to train its networks, so it runs only in the installed "
            "course. The course's website shows its stored result."
        )
    return HAS_COMPILER


def cross_entropy(scores: Array, labels: Array) -> tuple[float, Array]:
    """Return the mean of -log(probability of the right answer), and its gradient.

    >>> loss, d_scores = cross_entropy(np.zeros((1, 2)), np.array([1]))
    >>> round(loss, 3), d_scores
    (0.693, array([[ 0.5, -0.5]]))
    """
    right = labels[:, np.newaxis] == np.arange(scores.shape[1])
    loss = np.mean(np.logaddexp.reduce(scores, axis=1) - scores[right])
    return float(loss), (softmax(scores) - right) / len(labels)


def step(network: Network, images: Array, labels: Array, rate: float) -> float:
    """Take one step of gradient descent. Return the loss before the step."""
    loss, d_scores = cross_entropy(network.forward(images), labels)
    network.backward(d_scores)
    for name, gradient in network.gradients.items():
        typical = np.sqrt(np.mean(gradient**2)) + 1e-12
        network.weights[name] -= rate * gradient / typical
    return loss


def accuracy(network: Network, examples: Examples) -> float:
    """Return the share of the examples whose highest score is the right answer's."""
    return float(np.mean(network.forward(examples.images).argmax(axis=1) == examples.labels))


def train(pool: PoolSpec | Pooling, task: Task, seed: int = 0, epochs: int = EPOCHS) -> Run:
    """Train a fresh network. The seed picks its first weights and the order of the examples.

    >>> run = train(PoolSpec("max", 4), make_task(lambda digit, row, column: row > 4), epochs=1)
    >>> run.accuracies[-1] > 0.9
    True
    """
    network = Network(pool, task.classes, seed)
    random = np.random.default_rng(seed)
    images, labels = task.train
    accuracies = [accuracy(network, task.test)]
    for epoch in range(fields.whole("epochs", epochs)):
        rate = RATE * (1 - epoch / epochs)  # smaller steps towards the end let the weights settle
        order = random.permutation(len(labels))
        for batch in np.split(order, range(BATCH, len(order), BATCH)):
            step(network, images[batch], labels[batch], rate)
        accuracies.append(accuracy(network, task.test))
    return Run(network, accuracies, accuracy(network, task.train))


def compare(
    pools: Mapping[str, PoolSpec | Pooling],
    question: Question,
    seeds: Iterable[int] = range(3),
    epochs: int = EPOCHS,
    progress: Callable[[Sequence[Job]], Iterable[Job]] = iter,
) -> dict[str, list[Run]]:
    """Train each layer once for each seed. Within a seed, all get the same images and filters.

    `progress` wraps the list of jobs, as a progress bar does.

    >>> runs = compare({"max": PoolSpec("max", 4)}, lambda digit, row, column: row, epochs=1)
    >>> final_accuracies(runs)["max"].shape
    (3,)
    """
    if isinstance(seeds, int):
        raise TypeError(f"seeds={seeds} is one number. For {seeds} seeds, use range({seeds}).")
    tasks = {seed: make_task(question, seed) for seed in seeds}
    if not tasks:
        raise ValueError(f"seeds={seeds!r} is empty, so nothing would be trained. Use range(3).")
    runs: dict[str, list[Run]] = {name: [] for name in pools}
    for name, seed in progress([(name, seed) for name in pools for seed in tasks]):
        runs[name].append(train(pools[name], tasks[seed], seed, epochs))
    return runs


def final_accuracies(runs: Mapping[str, Sequence[Run]]) -> dict[str, Array]:
    """Return each layer's last test accuracy, one for each seed."""
    return {name: np.array([run.accuracies[-1] for run in runs[name]]) for name in runs}
