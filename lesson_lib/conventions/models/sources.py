"""Tell what kind of model a source is, and hand it to that kind's reader."""

import json
import os
import re
import warnings
import zipfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from lesson_lib.conventions.models.from_keras import read_keras
from lesson_lib.conventions.models.from_onnx import load_onnx, read_onnx
from lesson_lib.conventions.models.from_pytorch import read_pytorch
from lesson_lib.conventions.models.from_sections import read_darknet, read_nntrainer
from lesson_lib.conventions.models.layer import Findings, ModelLayer
from lesson_lib.conventions.models.shapes import NO_INPUT, MaybeShape, Shape, Unknown
from lesson_lib.conventions.parsers import pasted_layers, sections
from lesson_lib.conventions.parsers.objects import is_torch_module
from lesson_lib.core.fields import whole

LARGEST_TEXT = 20_000_000  # bytes of JSON, INI or the like
LONGEST_SOURCE = 1_000_000  # characters of any text but JSON
NO_SHAPES = Unknown("this kind of text gives none, and an input shape is not used.")
UNOPENED = {
    (".pt", ".pth", ".ckpt", ".pkl", ".bin"): "it is a pickle, and opening one can run any code. "
    "Load it yourself, and pass the module to read_model, or export it to ONNX.",
    (".h5", ".hdf5"): "HDF5 is not read. Load it in Keras, and save model.to_json() to a file.",
    (".safetensors", ".caffemodel", ".weights"): "it holds weights. Use the model's description.",
}


def read_model(source: Any, input_shape: Sequence[int] | None = None) -> dict[str, ModelLayer]:
    r"""Return {name: layer} for every pooling of a model, in order.

    `source` is a live model, or a file or text: ONNX, Keras, nntrainer, Darknet, Caffe, Python or
    a notebook. `input_shape` counts the batch, and overrules a shape that the model gives.
    A warning names each pooling that cannot be read. A layer's `note` says why it has no shape.

    >>> layers = read_model("[maxpool]\nsize=2\nstride=2", input_shape=(1, 3, 13, 13))
    >>> layers["maxpool 0"].output_shape
    (1, 3, 7, 7)
    """
    found = open_model(source, input_shape)
    unknown = [layer.note for layer in found.layers.values() if layer.note and input_shape]
    for note in dict.fromkeys(found.notes + unknown):
        warnings.warn(note, stacklevel=2)
    return found.layers


def open_model(source: Any, input_shape: Sequence[int] | None) -> Findings:
    """Whatever goes wrong in any reader leaves here as a ValueError or a TypeError."""
    shape = NO_INPUT if input_shape is None else _checked(input_shape)
    found = Findings(has_input_shape=bool(shape))
    is_text = isinstance(source, str) and re.search(r"\n|^\s*[{[]|\)\s*$|}\s*$", source)
    is_file = isinstance(source, str | os.PathLike) and not is_text
    path = Path(source).expanduser() if is_file else None
    try:
        if path:
            _in_file(path, shape, found)
        else:
            (_in_text if is_text else _in_object)(source, shape, found)
    except Exception as error:
        if isinstance(error, OSError) and error.filename:
            raise ValueError(f"cannot open {path}: {error.strerror}.") from None
        is_refusal = type(error) in (ValueError, TypeError)
        if is_refusal and (path is None or str(error).startswith(path.name)):
            raise
        reason = error if is_refusal else f"it is damaged or incomplete ({error!r}). Save it again."
        raise ValueError(f"{path.name if path else 'the model'}: {reason}") from error
    return found


def _checked(shape: Any) -> Shape:
    if not isinstance(shape, list | tuple) or len(shape) < 2:
        raise TypeError(f"input_shape={shape!r} is not a shape. Use one like (1, 3, 224, 224).")
    return tuple(None if length is None else whole("input_shape", length) for length in shape)


def _in_object(source: Any, shape: MaybeShape, found: Findings) -> None:
    if hasattr(source, "to_json"):  # first, since Keras can run on PyTorch
        _in_text(source.to_json(), shape, found)
    elif is_torch_module(source) or hasattr(source, "graph_signature"):
        read_pytorch(source, shape, found)
    elif hasattr(source, "opset_import"):
        read_onnx(source, shape, found)
    elif isinstance(source, Mapping) and {"layers", "class_name"} & source.keys():
        read_keras({"config": source} if "layers" in source else source, shape, found)
    elif isinstance(source, Mapping) and "cells" in source:
        _in_notebook(source["cells"], found)
    else:
        raise TypeError(
            f"this {type(source).__name__} is not a model. Use an ONNX file, a PyTorch module, "
            "a Keras model or its JSON, or an nntrainer, Darknet or Caffe file."
        )


def _in_file(path: Path, shape: MaybeShape, found: Findings) -> None:
    suffix = path.suffix.lower()
    with path.open("rb") as file:
        content = file.read(LARGEST_TEXT + 1)
    if content.startswith(b"version https://git-lfs"):
        raise ValueError("it is only Git LFS's pointer to the file. Fetch that with git lfs pull.")
    for suffixes, reason in UNOPENED.items():
        if suffix in suffixes:
            raise ValueError(reason)
    if suffix == ".onnx" or content.startswith(b"\x08"):  # its first field, the IR version
        return read_onnx(load_onnx(path), shape, found)
    if suffix == ".keras":
        with zipfile.ZipFile(path) as archive, archive.open("config.json") as config:
            content = config.read(LARGEST_TEXT + 1)
    text = content.decode(json.detect_encoding(content), errors="replace")
    if "\ufffd" in re.sub("[#;].*", "", text):  # a comment may be in any encoding
        raise ValueError("it is neither an ONNX model nor UTF-8 text.")
    if suffix == ".ini":
        return read_nntrainer(text, path.name, shape, found)
    return _in_text(text, shape, found)


def _in_text(text: str, shape: MaybeShape, found: Findings) -> None:
    if len(text) > LARGEST_TEXT:
        raise ValueError(f"it is over {LARGEST_TEXT:,} characters, too long for a description.")
    if (bare := pasted_layers.PROMPT.sub("", text).strip("\ufeff \t\r\n")).startswith("{"):
        _in_object(pasted_layers.parse_config(bare), shape, found)
    elif sections.is_darknet(text := pasted_layers.tidy(text, LONGEST_SOURCE)):
        read_darknet(text, shape, found)
    elif sections.is_nntrainer(text) and sections.HEADING.search(text):
        read_nntrainer(text, "the text", shape, found)
    elif not _in_source(text, "line {}".format, found):
        if pasted_layers.SUMMARY_ROW.search(text):
            raise ValueError("a model's summary shows no windows. Use the model, or its JSON.")
        raise ValueError("it is not a kind of model that can be read, and it names no pooling.")


def _in_notebook(cells: Any, found: Findings) -> None:
    """Read the code cells as one program, since an import holds for the cells after it."""
    codes = ("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    lines = {
        f"code cell {cell}, line {number}": line
        for cell, code in enumerate(codes, start=1)
        for number, line in enumerate(code.splitlines(), start=1)
    }
    text = pasted_layers.tidy("\n".join(lines.values()), LONGEST_SOURCE)
    _in_source(text, lambda line: list(lines)[line - 1], found)


def _in_source(text: str, place: Callable[[int], str], found: Findings) -> bool:
    """Return whether the text has any pooling."""
    for name, read, line in (candidates := pasted_layers.find_layers(text, others=True)):
        with found.reading(f"{name} ({place(line)})" if line else name):
            found.add(name, *read(), NO_SHAPES)
    return bool(candidates)
