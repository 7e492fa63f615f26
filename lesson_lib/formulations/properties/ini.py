"""The pooling layers of an nntrainer model file."""

import os
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from lesson_lib.formulations.properties.layer import PropertyPool

# These keys wire a layer into the network, and say nothing about its pooling.
GRAPH_KEYS = {"type", "name", "input_layers", "input_shape", "activation", "flatten", "trainable"}
GRAPH_KEYS |= {"distribute", "shared_from", "clip_grad_by_norm", "packed", "loss_scale"}
GRAPH_KEYS |= {"engine", "weight_dtype"}
OLDER_KEYS = {"pooling_size": "pool_size"}


def read_ini(path: str | os.PathLike[str]) -> dict[str, PropertyPool]:
    r"""Return {section name: layer} for each section with `type = pooling2d`, in file order.

    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "model.ini")
    ...     _ = path.write_text("[squeeze]\nType = Pooling2D\npooling = global_max")
    ...     read_ini(path)
    {'squeeze': PropertyPool(['pooling=global_max'])}
    """
    path = Path(path).expanduser()
    layers = {}
    for name, section in read_sections(_text_of(path), path.name).items():
        kind = section.get("type", "").strip("\"' ").lower()
        try:
            if kind == "pooling2d":
                own = (f"{key}={section[key]}" for key in section if key not in GRAPH_KEYS)
                layers[name] = PropertyPool(own)
                _ = layers[name].spec  # a clash should fail now, while its section can be named
            elif "pooling" in section and not kind:
                raise ValueError("it has a pooling but no type. Add: type = pooling2d")
        except ValueError as error:
            raise ValueError(f"{path.name}, section [{name}]: {error}") from None
    return layers


def _text_of(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        number = error.object.count(b"\n", 0, error.start) + 1
        raise ValueError(f"{path.name}, line {number}: not UTF-8 text. Save it as UTF-8.") from None


def read_sections(text: str, file_name: str) -> dict[str, dict[str, str]]:
    """Return each section's keys, in lower case, and values. Of a repeated key the last wins."""
    sections: dict[str, dict[str, str]] = {}
    names_in_use = set()
    for number, line in read_lines(text):
        if heading := re.match(r"\[(.*)\]", line):
            name = heading[1].strip() or f"line {number}"
            if name.lower() in names_in_use:
                raise ValueError(f"{file_name}, line {number}: a second {line}. Rename one.")
            names_in_use.add(name.lower())
            section = sections[name] = {}
        elif sections and (setting := re.fullmatch(r"([^=:]+)[=:](.*)", line)):
            key = setting[1].strip().lower()
            section[OLDER_KEYS.get(key, key)] = setting[2].strip()
        elif line:
            cure = "Use a [section] heading, then key = value lines."
            raise ValueError(f"{file_name}, line {number}: cannot read {line!r}. {cure}")
    if not sections:
        raise ValueError(f"{file_name} is empty. Use a model file with at least one [section].")
    return sections


def read_lines(text: str) -> Iterator[tuple[int, str]]:
    """Give each line without its comment, joined to the next if it ends in a backslash."""
    lines = [re.split("[#;]", line)[0].strip() for line in re.split(r"\r\n?|\n", text)]
    start = ""
    for number, (line, following) in enumerate(pairwise([*lines, "[end]"]), 1):
        line = start + line
        start = ""
        # A Windows folder ends in a backslash too, and must not swallow a heading or a setting.
        stands_alone = re.fullmatch(r"\[[^,]*\]", following) or ("=" in line and "=" in following)
        if line.endswith("\\") and not stands_alone:
            start = line[:-1] + " "
        else:
            yield number, line
