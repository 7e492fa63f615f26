"""ResNet-18's results for the bundled photos. They are stored, so a figure needs no download.

To compute them again: python -m lesson_lib.experiments.stored_results
"""

import json
from functools import cache
from typing import Any

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.core.spec import PoolSpec
from lesson_lib.experiments import resnet
from lesson_lib.experiments.backpropagation import backward, forward
from lesson_lib.experiments.pretrained import read_resnet
from lesson_lib.experiments.resnet import Prediction, ResNet
from lesson_lib.experiments.resnet_results import (
    CLEAREST_MAP,
    Answer,
    Gradient,
    Group,
    answer_of,
    few,
    gradient_of,
)
from lesson_lib.files.bundled import ASSETS
from lesson_lib.files.images import BUNDLED, load_image
from lesson_lib.formulations.dispatch import DispatchPool

FILE = ASSETS / "resnet18_results.npz"
POOLINGS = {"max": resnet.AS_TRAINED, "avg": PoolSpec("avg", 3, stride=2, padding=1)}
ANSWER_ARRAYS = "middle", "last", "means", "class_map"
GRADIENT_ARRAYS = "pooled", "middle", "last", "means"


@cache
def first_maps(photo: str) -> Array:
    """The 64 feature maps of a bundled photo. The first layer is bundled, so it runs here."""
    maps = resnet.first_layer(resnet.prepare(load_image(photo)))
    maps.flags.writeable = False
    return maps


@cache
def read_results(photo: str, mode: str) -> tuple[Answer, Gradient]:
    """The gradient before the pooling is not stored: the pooling layer computes it."""
    with np.load(FILE) as file:
        facts = json.loads(file[f"{photo} {mode}"].item())
        values = {name: file[f"{photo} {mode} {name}"].astype(float) for name in ANSWER_ARRAYS}
        gradients = {
            name: file[f"{photo} {mode} gradient {name}"].astype(float) for name in GRADIENT_ARRAYS
        }
    answer = Answer(
        listed=[Prediction(*one) for one in facts["listed"]],
        followed=Prediction(*facts["followed"]),
        groups=[Group(*one) for one in facts["groups"]],
        classes=facts["classes"],
        **values,
    )
    layer = DispatchPool(POOLINGS[mode], "numpy")
    layer.forward(few(first_maps(photo), CLEAREST_MAP))
    return answer, Gradient(maps=layer.backward(gradients["pooled"]), **gradients)


def compute_results(net: ResNet, photo: str, mode: str) -> tuple[Answer, Gradient]:
    """Follow the class that the network gives with its trained pooling."""
    kept = forward(net, first_maps(photo), POOLINGS[mode])
    as_trained = kept if mode == "max" else forward(net, first_maps(photo), POOLINGS["max"])
    label = int(as_trained.probabilities.argmax())
    gradient = gradient_of(kept, backward(kept, label), label, CLEAREST_MAP)
    return answer_of(kept, as_trained, label), gradient


def write_results(net: ResNet) -> None:
    arrays: dict[str, Any] = {}
    for photo in BUNDLED:
        for mode in POOLINGS:
            answer, gradient = compute_results(net, photo, mode)
            facts = answer._asdict()
            for name in ANSWER_ARRAYS:
                arrays[f"{photo} {mode} {name}"] = facts.pop(name).astype(np.float16)
            arrays[f"{photo} {mode}"] = json.dumps(facts)
            for name in GRADIENT_ARRAYS:
                values = getattr(gradient, name)
                arrays[f"{photo} {mode} gradient {name}"] = values.astype(np.float16)
    np.savez_compressed(FILE, **arrays)


if __name__ == "__main__":
    write_results(read_resnet())
