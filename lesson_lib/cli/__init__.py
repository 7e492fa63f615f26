"""The `pooling-lessons` command: its arguments, and which module does the work."""

import argparse
import sys
from collections.abc import Sequence
from importlib.metadata import version

from lesson_lib.cli.commands import add_commands, path
from lesson_lib.files.safe_write import CommandError
from lesson_lib.files.terminal import safe_printing
from lesson_lib.workspace.launch import launch
from lesson_lib.workspace.lesson_copies import DEFAULT_FOLDER, default_folder

__all__ = ["main"]


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command with `arguments` (default: the command line), and return its exit code."""
    try:
        with safe_printing():
            return _run(arguments)
    except CommandError as error:
        with safe_printing():
            print(f"pooling-lessons: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _run(arguments: Sequence[str] | None) -> int:
    # Two passes: in one, argparse would take the 9000 of `--port 9000` for a command.
    options, rest = _folder_parser().parse_known_args(arguments)
    if not rest or (rest[0].startswith("-") and not {"-h", "--help", "--version"} & set(rest)):
        return launch(options.dir or default_folder(), rest)
    if rest[0].startswith("-"):
        rest = ["--version" if "--version" in rest else "--help"]
    parser = _command_parser()
    command = parser.parse_args(rest, options)
    if command.dir and rest[0] not in ("reset", "progress"):
        parser.error(f"{rest[0]} does not use --dir")
    command.run(command)
    return 0


def _folder_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("pooling-lessons", add_help=False, allow_abbrev=False)
    about = f"the folder that holds your lessons (default: {DEFAULT_FOLDER})"
    parser.add_argument("--dir", type=path, help=about)
    jupyter_names = ("--notebook-dir", "--ServerApp.root_dir")
    parser.add_argument(*jupyter_names, dest="dir", type=path, help=argparse.SUPPRESS)
    return parser


def _command_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "pooling-lessons",
        usage="%(prog)s [--dir DIR] [JupyterLab's flags]\n       %(prog)s COMMAND ...",
        description="Copy the lessons into your folder and open them in JupyterLab. "
        "Your own files are never overwritten.",
        epilog="Other flags, such as --port 9000 or --no-browser, go to JupyterLab.",
        parents=[_folder_parser()],
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {version(parser.prog)}")
    add_commands(parser)
    return parser
