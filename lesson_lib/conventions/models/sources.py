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
from lesson_lib.conventions.models.from_onnx import read_onnx, read_onnx_file
from lesson_lib.conventions.models.from_pytorch import read_pytorch
from lesson_lib.conventions.models.from_sections import read_darknet, read_nntrainer
from lesson_lib.conventions.models.layer import Findings, ModelLayer
from lesson_lib.conventions.models.shapes import NO_INPUT, MaybeShape, Shape, Unknown
from lesson_lib.conventions.parsers import pasted_layers, sections
from lesson_lib.conventions.parsers.objects import is_torch_module
from lesson_lib.conventions.parsers.python_source import SUMMARY_ROW
from lesson_lib.core.fields import whole

LARGEST_TEXT = 20_000_000  # bytes of JSON, INI or the like
LONGEST_SOURCE = 1_000_000  # characters of any text but JSON
NO_SHAPES = Unknown("this kind of text gives none, and an input shape is not used.")
# A string is text, and not a path, if it has a line end, or starts or ends with a bracket.
TEXT = re.compile(r"\n|^\s*[{[]|[)}]\s*$")
UNOPENED = {
    (".pt", ".pth", ".ckpt", ".pkl", ".bin"): "it is a pickle, and opening one can run any code. "
    "Load it yourself, and pass the module to read_model, or export it to ONNX.",
    (".h5", ".hdf5"): "HDF5 is not read. Load it in Keras, and save model.to_json() to a file.",
    (".safetensors", ".caffemodel", ".weights"): "it holds weights. Use the model's description.",
}


def read_model(source: object, input_shape: Sequence[int] | None = None) -> dict[str, ModelLayer]:
    r"""Return {name: layer} for every pooling of a model, in order.

    `source` is a live model, or a file or text: ONNX, Keras, nntrainer, Darknet, Caffe, Python or
    a notebook. `input_shape` counts the batch, and overrules a shape that the model gives.
    A warning names each pooling that cannot be read. A layer's `note` says why it has no shape.

    >>> layers = read_model("[maxpool]\nsize=2\nstride=2", input_shape=(1, 3, 13, 13))
    >>> layers["maxpool 0"].output_shape
    (1, 3, 7, 7)
    """
    found = open_model(source, input_shape)
    notes = list(found.notes)
    if input_shape:  # the caller expects shapes, so say why one is missing
        notes += [layer.note for layer in found.layers.values() if layer.note]
    for note in dict.fromkeys(notes):  # each one once
        warnings.warn(note, stacklevel=2)
    return found.layers


def open_model(source: object, input_shape: Sequence[int] | None) -> Findings:
    """Whatever goes wrong in any reader leaves here as a ValueError or a TypeError."""
    shape = NO_INPUT if input_shape is None else _checked(input_shape)
    found = Findings(has_input_shape=bool(shape))
    path = None
    try:
        if isinstance(source, str) and TEXT.search(source):
            _in_text(source, shape, found)
        elif isinstance(source, str | os.PathLike):
            path = Path(os.path.expanduser(source))
            _in_file(path, shape, found)
        else:
            _in_object(source, shape, found)
    except Exception as error:
        is_refusal = type(error) in (ValueError, TypeError)
        names_its_source = path is None or str(error).startswith(path.name)
        if is_refusal and names_its_source:
            raise
        if isinstance(error, OSError) and error.filename:
            raise ValueError(f"cannot open {path}: {error.strerror}.") from None
        name = path.name if path else "the model"
        reason = error if is_refusal else f"it is damaged or incomplete ({error!r}). Save it again."
        raise ValueError(f"{name}: {reason}") from error
    return found


def _checked(shape: object) -> Shape:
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
    elif isinstance(source, Mapping) and "modelTopology" in source:
        raise ValueError(
            "a TensorFlow.js file is not read. If it was made from a Keras model, pass the JSON "
            "under its modelTopology key, or under model_config inside that."
        )
    else:
        raise TypeError(
            f"this {type(source).__name__} is not a model. Use an ONNX file, a PyTorch module, "
            "a Keras model or its JSON, or an nntrainer, Darknet or Caffe file."
        )


def _in_file(path: Path, shape: MaybeShape, found: Findings) -> None:
    suffix = path.suffix.lower()
    with path.open("rb") as file:
        start = file.read(100)
    if start.startswith(b"version https://git-lfs"):
        raise ValueError("it is only Git LFS's pointer to the file. Fetch that with git lfs pull.")
    for suffixes, reason in UNOPENED.items():
        if suffix in suffixes:
            raise ValueError(reason)
    if suffix == ".onnx" or start.startswith(b"\x08"):  # its first field, the IR version
        return read_onnx_file(path, shape, found)
    text = _text_of(path)
    if suffix == ".ini":
        return read_nntrainer(_within_size(text, LONGEST_SOURCE), path.name, shape, found)
    return _in_text(text, shape, found)


def _text_of(path: Path) -> str:
    if path.suffix.lower() == ".keras":
        with zipfile.ZipFile(path) as archive, archive.open("config.json") as config:
            content = config.read(LARGEST_TEXT + 1)
    else:
        with path.open("rb") as file:
            content = file.read(LARGEST_TEXT + 1)
    text = content.decode(json.detect_encoding(content), errors="replace")
    without_comments = re.sub("[#;].*", "", text)  # a comment may be in any encoding
    if "\N{REPLACEMENT CHARACTER}" in without_comments:
        raise ValueError("it is neither an ONNX model nor UTF-8 text.")
    return text


def _within_size(text: str, longest: int) -> str:
    if len(text) > longest:
        raise ValueError(f"it is over {longest:,} characters, too long for a description.")
    return text


def _in_text(text: str, shape: MaybeShape, found: Findings) -> None:
    bare = pasted_layers.PROMPT.sub("", _within_size(text, LARGEST_TEXT)).strip("\ufeff \t\r\n")
    if bare.startswith("{"):
        _in_object(pasted_layers.parse_config(bare), shape, found)
        return
    text = pasted_layers.tidy(text, LONGEST_SOURCE)
    if sections.is_darknet(text):
        read_darknet(text, shape, found)
    elif sections.is_nntrainer(text) and sections.HEADING.search(text):
        read_nntrainer(text, "the text", shape, found)
    elif not _in_source(text, lambda line: f"line {line}", found):
        if SUMMARY_ROW.search(text):
            raise ValueError("a model's summary shows no windows. Use the model, or its JSON.")
        raise ValueError("it is not a kind of model that can be read, and it names no pooling.")


def _in_notebook(cells: Sequence[Mapping[str, Any]], found: Findings) -> None:
    """Read the code cells as one program, since an import holds for the cells after it."""
    code_cells = [cell for cell in cells if cell["cell_type"] == "code"]
    lines = []
    places = []
    for cell_number, cell in enumerate(code_cells, start=1):
        for line_number, line in enumerate("".join(cell["source"]).splitlines(), start=1):
            lines.append(line)
            places.append(f"code cell {cell_number}, line {line_number}")
    text = pasted_layers.tidy("\n".join(lines), LONGEST_SOURCE)
    _in_source(text, lambda line: places[line - 1], found)


def _in_source(text: str, place_of: Callable[[int], str], found: Findings) -> bool:
    """Return whether the text has any pooling. `place_of` describes a line, given its number."""
    candidates = pasted_layers.find_layers(text, whole_model=True)
    for name, read, line, assumption in candidates:
        with found.reading(f"{name} ({place_of(line)})" if line else name):
            system, spec = read()
            found.add(name, system, spec, NO_SHAPES)
            if assumption:
                found.notes.append(assumption)
    return bool(candidates)
