"""Pictures of training: learning curves, and a table of results."""

from collections.abc import Mapping, Sequence

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.experiments.training import Run, final_accuracies
from lesson_lib.views.line_chart import chart_scene
from lesson_lib.views.stills import Still, show_table


def show_learning(runs: Mapping[str, Sequence[Run]]) -> Still:
    """Plot test accuracy by epoch: the mean over seeds, in a band from the worst to the best."""
    curves = {name: np.array([run.accuracies for run in runs[name]]) for name in runs}
    means = {name: seeds.mean(axis=0) for name, seeds in curves.items()}
    bands = {name: (seeds.min(axis=0), seeds.max(axis=0)) for name, seeds in curves.items()}
    epochs = np.arange(max(map(len, means.values())))
    scene = chart_scene(
        epochs, means, "epochs of training", "test accuracy", percent=True, bands=bands
    )
    lines = [f"{name}: {_percentages(mean, ' ')}" for name, mean in means.items()]
    return Still("\n".join(["mean test accuracy by epoch", *lines]), scene=scene)


def show_results(runs: Mapping[str, Sequence[Run]]) -> Still:
    """Tabulate each layer's final accuracy: the means, and the test figure of every seed."""
    rows = []
    for name, finals in final_accuracies(runs).items():
        training = np.mean([run.training_accuracy for run in runs[name]])
        rows.append([name, f"{training:.0%}", f"{finals.mean():.0%}", _percentages(finals, ", ")])
    return show_table(["layer", "training set", "test set", "test set, seed by seed"], rows)


def _percentages(shares: Array, separator: str) -> str:
    return separator.join(f"{share:.0%}" for share in shares)
