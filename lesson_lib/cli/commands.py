"""Each command's arguments, and the function that it calls. Slow imports wait for that call."""

import os
import re
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path

from lesson_lib.site.server import EVERY_ADDRESS, LOOPBACK, serve
from lesson_lib.workspace.lesson_copies import copy_lessons, reset_lesson
from lesson_lib.workspace.progress import report_progress
from lesson_lib.workspace.refresh import refresh


def add_commands(parser: ArgumentParser) -> None:
    commands = parser.add_subparsers(
        title="commands", dest="command", metavar="COMMAND", prog=parser.prog
    )
    for name, (declare, about) in COMMANDS.items():
        declare(commands.add_parser(name, help=about, description=about))


def _copy(command: ArgumentParser) -> None:
    command.add_argument("folder", metavar="DIR", type=path)
    command.set_defaults(run=lambda given: copy_lessons(given.folder))


def _reset(command: ArgumentParser) -> None:
    command.add_argument("lesson", metavar="LESSON", help="such as 5 or 05_argmax_routing.ipynb")
    command.add_argument("--dir", type=path, default=SUPPRESS, help="your folder")
    command.set_defaults(run=lambda given: reset_lesson(given.lesson, given.dir))


def _progress(command: ArgumentParser) -> None:
    def run(given: Namespace) -> None:
        names = [str(name) for name in (given.dir, *given.folders) if name]
        report_progress(names, given.csv)

    command.add_argument(
        "folders",
        metavar="DIR",
        nargs="*",
        help="one folder, zip file or notebook for each learner (default: your own folder)",
    )
    command.add_argument("--dir", default=SUPPRESS, help=SUPPRESS)  # as `reset` takes it
    command.add_argument(
        "--csv",
        type=new_file(".csv"),
        metavar="FILE",
        help="also write a spreadsheet, with one row for each DIR",
    )
    command.set_defaults(run=run)


def _inspect(command: ArgumentParser) -> None:
    def run(given: Namespace) -> None:
        from lesson_lib.conventions.models.report import report_model

        report_model(given.file, given.input_shape)

    command.add_argument(
        "file",
        metavar="FILE",
        type=path,
        help="an ONNX model, Keras's JSON or .keras, or an nntrainer, Darknet or Caffe file",
    )
    command.add_argument(
        "--input-shape",
        type=shape,
        metavar="SHAPE",
        help="the model's input, batch included, such as 1,3,224,224",
    )
    command.set_defaults(run=run)


def _export(command: ArgumentParser) -> None:
    def run(given: Namespace) -> None:
        from lesson_lib.site.export import export
        from lesson_lib.site.live import export_live

        if given.live:
            export_live(given.folder, given.repository, given.weights)
        else:
            export(given.folder, given.repository)

    command.add_argument("folder", metavar="DIR", type=path)
    command.add_argument(
        "--live",
        action="store_true",
        help="make the figures work in a browser, and add the notebooks and the explorer",
    )
    command.add_argument(
        "--repository",
        default="",
        metavar="URL",
        help="the web address of the course's repository, for the pages to link to",
    )
    command.add_argument(
        "--weights",
        metavar="DIR",
        type=path,
        help="with --live: a folder with the trained network's files (default: download them)",
    )
    command.set_defaults(run=run)


def _serve(command: ArgumentParser) -> None:
    command.add_argument("folder", metavar="DIR", type=path)
    command.add_argument(
        "--host",
        default=LOOPBACK,
        help=f"{EVERY_ADDRESS} lets other computers connect (default: only this computer)",
    )
    command.add_argument("--port", type=int, default=8000, help="default: %(default)s")
    command.set_defaults(run=lambda given: serve(given.folder, given.host, given.port))


def _bench(command: ArgumentParser) -> None:
    def run(given: Namespace) -> None:
        from lesson_lib.benchmark.report import report_benchmark, report_features

        if given.effort != "features":
            report_benchmark(given.effort, given.json, given.chart)
        elif given.json or given.chart:
            command.error("--features only prints its table. Leave out --json and --chart.")
        else:
            report_features()

    effort = command.add_mutually_exclusive_group()
    efforts = {
        "quick": "two workloads, in one layout",
        "tiny": "tiny inputs, to check that it runs",
        "features": "time the views, the checkers, the readers and the commands instead",
    }
    for name, about in efforts.items():
        effort.add_argument(
            f"--{name}", dest="effort", action="store_const", const=name, help=about
        )
    command.add_argument("--json", type=new_file(".json"), metavar="FILE", help="save all timings")
    command.add_argument(
        "--chart",
        type=new_file(".png", ".svg", ".pdf"),
        metavar="FILE",
        help="save a chart of the speed-ups",
    )
    command.set_defaults(run=run, effort="full")


def _refresh(command: ArgumentParser) -> None:
    command.add_argument(
        "notebooks",
        metavar="NOTEBOOK",
        type=path,
        nargs="*",
        help="default: every lesson of the checkout",
    )
    command.set_defaults(run=lambda given: refresh(given.notebooks))


COMMANDS = {  # the function that declares each command's arguments, and its line in the help
    "copy": (_copy, "copy the missing lessons into a folder, without starting JupyterLab"),
    "reset": (
        _reset,
        "get a new copy of a lesson, and keep yours under another name (save it first)",
    ),
    "progress": (_progress, "show which exercises passed, from the saved notebooks"),
    "inspect": (_inspect, "list the pooling layers of a model file"),
    "export": (_export, "write the course as static HTML pages"),
    "serve": (_serve, "start a web server for an exported site"),
    "bench": (_bench, "time the formulations on this machine"),
    "refresh": (_refresh, "for authors: run notebooks again and store their outputs"),
}


def path(text: str) -> Path:
    return Path(os.path.expanduser(text))  # a shell leaves the ~ of --dir=~/lessons alone


def shape(text: str) -> tuple[int, ...]:
    lengths = re.split(r"[\s,x×:]+", text.lower().strip("()[], "))
    if len(lengths) < 2 or not all(re.fullmatch("[1-9][0-9]{0,8}", each) for each in lengths):
        raise ArgumentTypeError(f"{text!r} is not a shape. Use one like 1,3,224,224.")
    return tuple(map(int, lengths))


def new_file(*suffixes: str) -> Callable[[str], Path]:
    """An argument type for a file to be written, which refuses a bad path before any work."""

    def check(text: str) -> Path:
        file = path(text)
        if file.suffix.lower() not in suffixes or file.is_dir():
            raise ArgumentTypeError(f"cannot write {text}. Name a {' or '.join(suffixes)} file.")
        if not file.parent.is_dir():
            raise ArgumentTypeError(f"there is no folder {file.parent}. Make it first.")
        return file

    return check
