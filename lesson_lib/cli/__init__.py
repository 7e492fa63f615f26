"""The `pooling-lessons` command: its arguments, and which module does the work."""

import sys
from argparse import SUPPRESS, ArgumentParser
from collections.abc import Sequence
from importlib.metadata import version

from lesson_lib.cli.commands import COMMANDS, add_commands, path
from lesson_lib.files.safe_write import CommandError
from lesson_lib.files.terminal import safe_printing
from lesson_lib.workspace.launch import launch
from lesson_lib.workspace.lesson_copies import DEFAULT_FOLDER, default_folder

__all__ = ["main"]


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command with `arguments` (default: the command line), and return its exit code."""
    try:
        with safe_printing():
            _run(sys.argv[1:] if arguments is None else arguments)
    except CommandError as error:
        print(f"pooling-lessons: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 141
    return 0


def _run(arguments: Sequence[str]) -> None:
    parser = _parser()
    # Add the commands only if they are needed: argparse takes the 9000 of `--port 9000` for one.
    if _names_a_command(arguments):
        add_commands(parser)
    elif "-h" in arguments or "--help" in arguments:
        add_commands(parser)
        arguments = ["--help"]
    given, jupyter_flags = parser.parse_known_args(arguments)

    if given.command is None:
        launch(given.dir or default_folder(), jupyter_flags)
    elif jupyter_flags:
        parser.error(f"unrecognized arguments: {' '.join(jupyter_flags)}")
    elif given.dir and given.command not in ("reset", "progress"):
        parser.error(f"{given.command} does not use --dir")
    else:
        given.run(given)


def _names_a_command(arguments: Sequence[str]) -> bool:
    """A first word that is no flag counts too, so that a misspelled command starts nothing."""
    if arguments and not arguments[0].startswith("-"):
        return True
    return any(word in COMMANDS for word in arguments)


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        "pooling-lessons",
        usage="%(prog)s [--dir DIR] [JupyterLab's flags]\n       %(prog)s COMMAND ...",
        description="Copy the lessons into your folder and open them in JupyterLab. "
        "Your own files are never overwritten.",
        epilog="Other flags, such as --port 9000 or --no-browser, go to JupyterLab.",
        allow_abbrev=False,
    )
    parser.set_defaults(command=None)
    parser.add_argument(
        "--dir", type=path, help=f"the folder that holds your lessons (default: {DEFAULT_FOLDER})"
    )
    jupyter_names = ("--notebook-dir", "--ServerApp.root_dir")
    parser.add_argument(*jupyter_names, dest="dir", type=path, help=SUPPRESS)
    parser.add_argument("--version", action="version", version=f"%(prog)s {version(parser.prog)}")
    return parser
