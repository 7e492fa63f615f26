"""Each command's arguments, and the function that it calls. Slow imports wait for that call."""

import os
import re
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path

from lesson_lib.conventions.models.report import report_model
from lesson_lib.site.server import EVERY_ADDRESS, LOOPBACK, serve
from lesson_lib.workspace.lesson_copies import copy_lessons, reset_lesson
from lesson_lib.workspace.progress import report_progress
from lesson_lib.workspace.refresh import refresh


def add_commands(parser: ArgumentParser) -> None:
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", prog=parser.prog)

    def add(name: str, about: str, run: Callable[[Namespace], None]) -> ArgumentParser:
        command = commands.add_parser(name, help=about, description=about)
        command.set_defaults(run=run)
        return command

    about = "copy the missing lessons into a folder, without starting JupyterLab"
    command = add("copy", about, lambda given: copy_lessons(given.folder))
    command.add_argument("folder", metavar="DIR", type=path)

    about = "get a new copy of a lesson, and keep yours under another name (save it first)"
    command = add("reset", about, lambda given: reset_lesson(given.lesson, given.dir))
    command.add_argument("lesson", metavar="LESSON", help="such as 5 or 05_argmax_routing.ipynb")
    command.add_argument("--dir", type=path, default=SUPPRESS, help="your folder")

    command = add("progress", "show which exercises passed, from the saved notebooks", _progress)
    about = "one folder for each learner (default: your own)"
    command.add_argument("folders", metavar="DIR", nargs="*", help=about)
    command.add_argument("--dir", default=SUPPRESS, help=SUPPRESS)  # as `reset` takes it
    about = "also write a spreadsheet, with one row for each DIR"
    command.add_argument("--csv", type=new_file(".csv"), metavar="FILE", help=about)

    about = "list the pooling layers of a model file"
    command = add("inspect", about, lambda given: report_model(given.file, given.input_shape))
    about = "an ONNX model, Keras's JSON or .keras, or an nntrainer, Darknet or Caffe file"
    command.add_argument("file", metavar="FILE", type=path, help=about)
    about = "the model's input, batch included, such as 1,3,224,224"
    command.add_argument("--input-shape", type=shape, metavar="SHAPE", help=about)

    command = add("export", "write the course as static HTML pages", _export)
    command.add_argument("folder", metavar="DIR", type=path)
    about = "make the figures work in a browser, and add the notebooks and the explorer"
    command.add_argument("--live", action="store_true", help=about)
    about = "the web address of the course's repository, for the pages to link to"
    command.add_argument("--repository", default="", metavar="URL", help=about)
    about = "with --live: a folder with the trained network's files (default: download them)"
    command.add_argument("--weights", metavar="DIR", type=path, help=about)

    about = "start a web server for an exported site"
    command = add("serve", about, lambda given: serve(given.folder, given.host, given.port))
    command.add_argument("folder", metavar="DIR", type=path)
    about = f"{EVERY_ADDRESS} lets other computers connect (default: only this computer)"
    command.add_argument("--host", default=LOOPBACK, help=about)
    command.add_argument("--port", type=int, default=8000, help="default: %(default)s")

    command = add("bench", "time the formulations on this machine", _bench)
    size = command.add_mutually_exclusive_group()
    size.add_argument("--quick", action="store_true", help="two workloads, in one layout")
    size.add_argument("--tiny", action="store_true", help="tiny inputs, to check that it runs")
    command.add_argument("--json", type=new_file(".json"), metavar="FILE", help="save all timings")
    picture, about = new_file(".png", ".svg", ".pdf"), "save a chart of the speed-ups"
    command.add_argument("--chart", type=picture, metavar="FILE", help=about)

    about = "for authors: run notebooks again and store their outputs"
    command = add("refresh", about, lambda given: refresh(given.notebooks))
    about = "default: every lesson of the checkout"
    command.add_argument("notebooks", metavar="NOTEBOOK", type=path, nargs="*", help=about)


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


def _progress(given: Namespace) -> None:
    report_progress([str(name) for name in (given.dir, *given.folders) if name], given.csv)


def _export(given: Namespace) -> None:
    from lesson_lib.site.export import export
    from lesson_lib.site.live import export_live

    if given.live:
        export_live(given.folder, given.repository, given.weights)
    else:
        export(given.folder, given.repository)


def _bench(given: Namespace) -> None:
    from lesson_lib.benchmark.report import report_benchmark

    effort = "tiny" if given.tiny else "quick" if given.quick else "full"
    report_benchmark(effort, given.json, given.chart)
