"""The trained ResNet-18's two files: finding them, checking them, and reading them."""

import hashlib
import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.experiments import small_copy
from lesson_lib.experiments.resnet import IN_BROWSER, Block, Filters, ResNet

NAMES_REVISION = "34c2154c194f829b11125337b98c8f5f9965ff19"
WEIGHTS_REVISION = "491b427b45c94c7fb0e78b5474cc919aff584bbf"
WEIGHTS_SHA256 = "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612"
MEGABYTES = small_copy.MEGABYTES if IN_BROWSER else 47
CLASSES = 1000
BATCH_NORM_EPSILON = 1e-5

Folder = str | os.PathLike[str]


class Unavailable(Exception):
    """The network cannot be had. The message says why, and what to do."""


class ModelFile(NamedTuple):
    model: str
    revision: str
    name: str
    parse: Callable[[bytes], Any]  # raises ValueError for any other content

    def __str__(self) -> str:
        return f"{self.name} of the Hugging Face model {self.model}"


def load_resnet(folder: Folder | None = None) -> ResNet | None:
    """Return the network, or print why it cannot be had and return None.

    Its files come from `folder`, or else from the model hub, which is asked only once.
    In a browser it comes from the site.
    """
    if IN_BROWSER and "IPython" not in sys.modules:
        return None  # a lesson's page runs this unasked, so there a view's button downloads
    try:
        return read_resnet(folder)
    except Unavailable as reason:
        print(reason)
        return None


def is_loaded(net: ResNet | None) -> bool:
    """Let a lesson's cell go on if there is a network, and otherwise say why it does not."""
    if net is None:
        print("This code needs the whole network. The output of load_resnet says how to get it.")
    return net is not None


def read_resnet(folder: Folder | None = None) -> ResNet:
    """Like `load_resnet`, but raise `Unavailable`."""
    if IN_BROWSER:
        for step in read_in_steps():
            if isinstance(step, ResNet):
                return step
            print(f"\rDownloading {MEGABYTES} MB: {step:.0%}", end="", flush=True)
    if folder is None:
        return _assemble(*map(_from_hub, FILES))
    return _assemble(*(_from_folder(file, Path(folder).expanduser()) for file in FILES))


def read_in_steps() -> Iterator[float | ResNet]:
    """Yield the share that has been downloaded, where that is known, and last the network."""
    try:
        if IN_BROWSER:
            yield from small_copy.fetch()
        else:
            yield read_resnet()
    except ConnectionError as reason:
        raise Unavailable(reason) from None


def read_saved() -> ResNet | None:
    """Return the network, if that needs no download."""
    if IN_BROWSER:
        return small_copy.fetched
    with suppress(OSError, ValueError):
        names, saved = map(_from_cache, FILES)
        if names and saved:
            return _assemble(names, saved)
    return None


def _assemble(names: list[str], saved: Mapping[str, Array]) -> ResNet:
    blocks = [_block(saved, f"layer{stage}.{i}") for stage in (1, 2, 3, 4) for i in (0, 1)]
    return ResNet(_fold(saved, "conv1", "bn1"), blocks, saved["fc.weight"], saved["fc.bias"], names)


def _from_folder(file: ModelFile, folder: Path) -> Any:
    path = folder.absolute() / file.name
    try:
        return file.parse(path.read_bytes())
    except OSError as error:
        raise Unavailable(f"{path} cannot be read ({error.strerror}). Put {file} there.") from None
    except ValueError:
        raise Unavailable(f"{path} is damaged, or another model's. Put {file} there.") from None


def _from_cache(file: ModelFile) -> Any:
    from huggingface_hub import try_to_load_from_cache

    cached = try_to_load_from_cache(file.model, file.name, revision=file.revision)
    return file.parse(Path(cached).read_bytes()) if isinstance(cached, str) else None


def _from_hub(file: ModelFile) -> Any:
    try:
        return _from_cache(file) or _download(file, replace_saved=False)
    except (OSError, ValueError):
        return _download(file, replace_saved=True)


def _download(file: ModelFile, replace_saved: bool) -> Any:
    from huggingface_hub import constants, hf_hub_download
    from IPython import get_ipython
    from IPython.display import clear_output

    try:
        # The files are public, so send no token: an expired one would be refused.
        path = hf_hub_download(
            file.model, file.name, revision=file.revision, token=False, force_download=replace_saved
        )
        return file.parse(Path(path).read_bytes())
    except Exception as error:  # the hub passes on its HTTP library's errors, which share no base
        cause = (
            "offline mode is on"
            if constants.HF_HUB_OFFLINE
            else _first_line(error.__cause__ or error)
        )
        subject = f"The file {file}"
        if replace_saved:
            subject = f"The saved copy of {file} is damaged, and a new one"
        raise Unavailable(
            f"{subject} could not be downloaded ({cause}).\n"
            "Go online and run this cell again, or call load_resnet(folder) on a folder with:\n"
            f"- {WEIGHTS}\n- {NAMES}"
        ) from None
    finally:
        if get_ipython():
            clear_output()  # the hub's progress bar would be a dead widget in a saved notebook


def _first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__


def _parse_weights(content: bytes) -> dict[str, Array]:
    from safetensors.numpy import load

    if hashlib.sha256(content).hexdigest() != WEIGHTS_SHA256:
        raise ValueError("its checksum is wrong")
    return load(content)


def _parse_names(content: bytes) -> list[str]:
    """Each class has a list of synonyms, of which the first will do."""
    try:
        labels = json.loads(content)["id2label"]
        return [labels[str(label)].partition(",")[0] for label in range(CLASSES)]
    except (LookupError, TypeError, AttributeError):
        raise ValueError(f"it does not name {CLASSES:,} classes") from None


def _block(saved: Mapping[str, Array], name: str) -> Block:
    first, second = (_fold(saved, f"{name}.conv{i}", f"{name}.bn{i}") for i in (1, 2))
    if f"{name}.downsample.0.weight" not in saved:
        return Block(first, second, None)
    return Block(first, second, _fold(saved, f"{name}.downsample.0", f"{name}.downsample.1"))


def _fold(saved: Mapping[str, Array], convolution: str, norm: str) -> Filters:
    """After training, a batch norm only scales and shifts each channel, as a filter can."""
    scale = saved[f"{norm}.weight"] / np.sqrt(saved[f"{norm}.running_var"] + BATCH_NORM_EPSILON)
    bias = saved[f"{norm}.bias"] - saved[f"{norm}.running_mean"] * scale
    return Filters(saved[f"{convolution}.weight"] * scale.reshape(-1, 1, 1, 1), bias)


# Both models have the same ImageNet classes.
NAMES = ModelFile("microsoft/resnet-50", NAMES_REVISION, "config.json", _parse_names)
WEIGHTS = ModelFile("timm/resnet18.a1_in1k", WEIGHTS_REVISION, "model.safetensors", _parse_weights)
FILES = (NAMES, WEIGHTS)
