"""While the site is built: make each figure with the browser's own Python, and record it.

This runs under Pyodide, so a figure is live on a page only if it works there.
"""

import json
from collections.abc import Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from lesson_lib.exercises.guessing.form import Form
from lesson_lib.site.figures import Figure, Message, make_figure, run_script
from lesson_lib.site.recorder import Recorder, State
from lesson_lib.views.stills import Still
from lesson_lib.widgets.shared.app import App


class CellTask(NamedTuple):
    """One code cell."""

    page: str
    cell: str
    script: list[str]
    effort: int  # for each figure; recorder.py says what it counts
    states: Sequence[Sequence[str]] = ()  # that the lesson names: each is moves from the start
    requests: Sequence[Message] = ()  # the explorer's tabs and addresses, each from the start


def do_tasks() -> None:
    """Several programs run this at once in one folder. Each takes the next task that is free."""
    for number, fields in enumerate(json.loads(Path("tasks.json").read_bytes())):
        try:
            Path(str(number)).mkdir()
        except FileExistsError:
            continue
        openings = draw_openings(CellTask(*fields))
        Path(f"{number}.json").write_text(json.dumps(openings), encoding="utf-8")


def draw_openings(task: CellTask) -> list[Message]:
    """How each picture and form of a cell starts. An app starts at its recording's state 0."""
    try:
        things = run_script(task.script)
    except Exception:  # a cell that cannot run here keeps its stored output
        return []
    return [_opening(thing, task, place) for place, thing in enumerate(things)]


def _opening(thing: Figure | Form | Still, task: CellTask, place: int) -> Message:
    if isinstance(thing, Form):
        return {"kind": "form", "posed": thing.posed}
    if isinstance(thing, Still):
        scene = thing.scene
        assert scene
        still = Figure(App(list, lambda: scene, drawn=scene))
        return {"kind": "still", "text": thing.text} | still.reply({})
    return {"kind": "app", "recording": record(task, place)}


def record(task: CellTask, place: int) -> Message:
    recorder = Recorder(partial(make_figure, task.script, place))
    for moves in task.states:
        _record_named(recorder, moves, task)
    for request in task.requests:
        recorder.record_switches(recorder.record_path([request]))
    is_whole = recorder.record_near(recorder.states[0], task.effort)
    answers = [[json.loads(question), state] for question, state in recorder.answers.items()]
    for state in recorder.states:
        # After "opened", the picture may light a cell that the reply's own address leaves out.
        was_opened = any(request["kind"] == "opened" for request in state.path)
        if "address" in state.reply and not was_opened:
            answers.append([["opened", state.reply["address"]], state.number])
    return {
        "script": task.script,
        "place": place,
        "answers": answers,
        "contexts": [state.context for state in recorder.states],
        "replies": [state.reply for state in recorder.states],
        "isWhole": is_whole,
    }


def _record_named(recorder: Recorder, moves: Sequence[str], task: CellTask) -> None:
    path: list[Message] = []
    state = recorder.states[0]
    try:
        for words in moves:
            path += _requests(words, state)
            state = recorder.record_path(path)
    except ValueError as reason:
        raise ValueError(f"{task.page}, the states of cell {task.cell}: {reason}") from None


def _requests(words: str, state: State) -> list[Message]:
    """`words` is like "window=5", or is written on an option, a check box or a button."""
    for control in chain(*state.reply["bars"]):
        values = _values_meant(words, control)
        if values is not None:
            return [{"kind": "moved", "value": [control["key"], value]} for value in values]
    raise ValueError(f"no control matches “{words}”.")


def _values_meant(words: str, control: Message) -> Sequence[object] | None:
    """The values that a control takes on its way, or None if the words are not about it."""
    label, _, number = words.partition("=")
    if words in control["options"]:
        return [words]
    if label != control["label"]:
        return None
    if control["kind"] == "slider":
        step = 1 if int(number) > control["value"] else -1
        return range(control["value"] + step, int(number) + step, step)
    if control["options"]:
        return [number] if number in control["options"] else None
    return [None] if control["kind"] == "button" else [not control["value"]]
