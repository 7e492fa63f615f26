"""The site's copy of the trained network: a third of the size, in pieces beside Pyodide."""

from collections.abc import Iterator
from io import BytesIO
from typing import Any
from zipfile import BadZipFile

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.experiments import site_files
from lesson_lib.experiments.resnet import Block, Filters, ResNet, first_filters

FOLDER, PIECES, MEGABYTES = "resnet18", 13, 13
BLOCKS = 8
ONE_BYTE_FROM = 600_000  # weights in a layer; in smaller layers, one byte changes the answers

fetched: ResNet | None = None  # so that every view of a page or a notebook shares one download
_arrived: dict[int, bytes] = {}  # the pieces so far, so that a second try goes on from there


def pack(net: ResNet) -> list[bytes]:
    """Return the pieces of one .npz file. The first layer is bundled, and is left out."""
    arrays: dict[str, Any] = {"names": np.char.encode(net.names)}
    layers = {"head": Filters(net.head, net.bias)}
    for i, block in enumerate(net.blocks):
        for j, filters in enumerate(block):
            if filters:
                layers[f"{i}.{j}"] = filters
    for name, layer in layers.items():
        arrays[f"{name}.weights"], arrays[f"{name}.scale"] = _rounded(layer.weights)
        arrays[f"{name}.bias"] = layer.bias
    file = BytesIO()
    np.savez_compressed(file, **arrays)
    return [piece.tobytes() for piece in np.array_split(np.asarray(file.getbuffer()), PIECES)]


def unpack(pieces: list[bytes]) -> ResNet:
    saved = np.load(BytesIO(b"".join(pieces)))

    def layer(name: str) -> Filters:
        return Filters(saved[f"{name}.weights"] * saved[f"{name}.scale"], saved[f"{name}.bias"])

    blocks = []
    for i in range(BLOCKS):
        shortcut = layer(f"{i}.2") if f"{i}.2.bias" in saved else None
        blocks.append(Block(layer(f"{i}.0"), layer(f"{i}.1"), shortcut))
    head = layer("head")
    names = np.char.decode(saved["names"]).tolist()
    return ResNet(first_filters(), blocks, head.weights, head.bias, names)


def fetch() -> Iterator[float | ResNet]:
    """Yield the share that has arrived, and last the network. Or raise ConnectionError."""
    global fetched
    while not fetched and len(_arrived) < PIECES:
        number = min(set(range(PIECES)) - _arrived.keys())
        for piece in site_files.get(f"{FOLDER}/{number}.bin"):
            if piece is not None and not fetched:  # another figure may have finished first
                _arrived[number] = piece
            yield len(_arrived) / PIECES
    try:
        fetched = fetched or unpack([_arrived[number] for number in range(PIECES)])
    except (BadZipFile, ValueError):
        raise ConnectionError("The site's copy of the network is damaged.") from None
    finally:
        _arrived.clear()
    yield fetched


def _rounded(weights: Array) -> tuple[Array, Array]:
    """Return smaller numbers, and the float32 scale by which to multiply each filter's."""
    if weights.size < ONE_BYTE_FROM:
        return weights.astype(np.float16), np.ones(1, np.float32)
    scale = np.abs(weights).max(axis=(1, 2, 3), keepdims=True) / 127
    kernels = (weights / scale).reshape(-1, weights[0, 0].size)
    whole = _round_keeping_sums(kernels).clip(-127, 127)
    return whole.astype(np.int8).reshape(weights.shape), scale


def _round_keeping_sums(rows: Array) -> Array:
    """Round up the largest fractions of each row, as many as keep its sum nearest.

    A 3×3 kernel reads nine similar numbers, so its sum matters more than any one weight.
    """
    whole = np.floor(rows)
    fractions = rows - whole
    rounded_up = fractions.sum(axis=1, keepdims=True).round()
    ranks = np.argsort(np.argsort(-fractions, axis=1, kind="stable"), axis=1)
    return np.where(ranks < rounded_up, whole + 1, whole)
