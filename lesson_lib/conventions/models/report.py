"""What `pooling-lessons inspect` prints: a model's poolings, and the remarks on them."""

import shutil
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path

from lesson_lib.conventions.models import ModelLayer, open_model, remarks
from lesson_lib.files.safe_write import CommandError
from lesson_lib.files.terminal import print_table, printable


def report_model(file: Path, input_shape: tuple[int, ...] | None) -> None:
    try:
        found = open_model(file, input_shape)
    except (ValueError, TypeError) as error:
        raise CommandError(printable(str(error))) from None
    if found.layers:
        print_table(_rows(found.layers))
    elif found.notes:
        print(f"{printable(file.name)} has no pooling layer that can be read.")
    else:
        print(f"{printable(file.name)} has no pooling layer.")
    width = shutil.get_terminal_size((100, 24)).columns
    shape_notes = [layer.note for layer in found.layers.values() if layer.note]
    for note in dict.fromkeys(found.notes + shape_notes):  # each one once
        print("\n" + textwrap.fill(printable(note), width))
    for line in _remarks(found.layers, width):
        print(line)


def _rows(layers: dict[str, ModelLayer]) -> list[tuple[str, ...]]:
    rows = [
        (name, _spelled(layer.input_shape), _spelled(layer.output_shape), repr(layer.spec))
        for name, layer in layers.items()
    ]
    return [("Layer", "Input", "Output", "Pooling"), *rows]


def _remarks(layers: dict[str, ModelLayer], width: int) -> Iterator[str]:
    """Say each thing once, under the names of all the layers that share the same remarks."""
    names_by_remarks: dict[tuple[str, ...], list[str]] = {}
    for name, layer in layers.items():
        if found := tuple(remarks(layer)):
            names_by_remarks.setdefault(found, []).append(printable(name))
    for found, names in names_by_remarks.items():
        yield "\n" + textwrap.fill(", ".join(names), width)
        for remark in found:
            yield textwrap.fill(remark, width, initial_indent="  - ", subsequent_indent="    ")


def _spelled(shape: Sequence[int | None] | None) -> str:
    return "x".join(str(length or "?") for length in shape) if shape else "unknown"
