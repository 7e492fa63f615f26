"""Use a figure as a reader would, and record its replies, so that a page needs no Python for them.

A *state* is one reply. A *question* is a list by which web/recording.js finds the next state:

    ["settings", context, *values]   after a move of a plain control: the values of all controls
    ["after", state, kind, value]    after a pick, a button, or a control that does more
    ["opened", address]              for an address of the explorer

The order in which plain controls were moved makes no difference, so each combination of them is
drawn once. Anything else may change what no control shows, and so it starts a new *context*.
"""

import heapq
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count

from lesson_lib.site.figures import Figure, Message, shown_value
from lesson_lib.site.moves import only_sets_a_value, requests_for, run_name
from lesson_lib.widgets.shared.controls import Control

MOST_FRAMES = 40  # of an animation
LEAST_FRAME_MILLISECONDS = 200  # an app that resumes sooner is not playing, but doing slow work
DISTANCE_OF_A_MOVE = 10  # and 1 more for each value of that control which is nearer
# Effort is counted in characters of replies, so that every build records the same states.
EFFORT_OF_A_SCENE = 5_000
EFFORT_OF_A_NEW_FIGURE = 20_000

Question = list[object]


@dataclass
class State:
    number: int
    reply: Message
    path: list[Message]  # requests that lead here from a new figure
    context: int  # shared by the states that differ only in their plain controls
    values: dict[str, object]  # of the controls on show, by their keys
    choices: list[list[Message]]  # what a reader can do next: for each control or part, a list
    plain: set[str]  # the keys of the plain controls: those that only set a value
    is_playing: bool


class Recorder:
    """`make` returns a new figure each time that it is called."""

    def __init__(self, make: Callable[[], Figure]) -> None:
        self.states: list[State] = []
        self.answers: dict[str, int] = {}  # a state's number, by the question as JSON
        self.effort = 0
        self._make = make
        self._by_fingerprint: dict[str, State] = {}
        self._start_again()
        self._at: State | None = self._keep(self._figure.reply({}), [], context=None)

    def record_path(self, requests: Sequence[Message]) -> State:
        """Record each state on the way from the start, and return the last."""
        state = self.states[0]
        for request in requests:
            reached = self._record(state, [request])
            if not reached:
                raise ValueError(f"{request['value']} starts slow work, which is not recorded.")
            state = reached[0]
        return state

    def record_switches(self, state: State) -> None:
        for choices in _choices_of(state, "switch"):
            self._record(state, choices)

    def record_near(self, start: State, effort: int) -> bool:
        """Record the states nearest to `start` first. Return whether the effort was enough for all.

        The first slider is recorded whatever it takes, since that is what a reader tries first.
        """
        limit = self.effort + effort
        if sliders := _choices_of(start, "slider", "scale"):
            self._record(start, sliders[0])
        order = count()  # among equally near states, the first found goes first
        queue = [(0, next(order), start, "")]
        seen = {start.number}
        while queue:
            distance, _, state, arrived_by = heapq.heappop(queue)
            for choices in state.choices:
                name = run_name(choices[0])
                if name and name == arrived_by and not _is_plain(state, choices[0]):
                    continue  # the page looks these up from the state before
                reached = self._record(state, choices, limit)
                if self.effort >= limit:
                    return False
                for rank, found in enumerate(reached):
                    if found.number not in seen:
                        seen.add(found.number)
                        further = distance + DISTANCE_OF_A_MOVE + rank
                        heapq.heappush(queue, (further, next(order), found, name))
        return True

    def _record(
        self, state: State, choices: Sequence[Message], limit: float = float("inf")
    ) -> list[State]:
        """Make each of these requests at `state`. Each replaces the one before, as on a page."""
        reached = []
        is_there = False
        for request in choices:
            question = json.dumps(_question(state, request))
            if question not in self.answers:
                if self.effort >= limit:
                    break
                if not is_there:
                    self._go_to(state)
                    is_there = True
                found = self._ask(state, request)
                if found is None:
                    continue
                self.answers[question] = found.number
                self._record_frames(found)
                is_there = not found.is_playing
            reached.append(self.states[self.answers[question]])
        return reached

    def _record_frames(self, state: State) -> None:
        """If the figure is playing an animation, follow that to its end."""
        resumed: Message = {"kind": "resumed", "value": None}
        for _ in range(MOST_FRAMES):
            question = json.dumps(_question(state, resumed))
            if not state.is_playing or question in self.answers:
                return
            frame = self._ask(state, resumed)
            if frame is None:
                return
            self.answers[question] = frame.number
            state = frame

    def _ask(self, state: State, request: Message) -> State | None:
        """Send a request to the figure. Return None if slow work follows."""
        reply = self._figure.answer(request)
        self.effort += EFFORT_OF_A_SCENE + len(reply["scene"])
        self.effort += sum(map(len, reply["images"].values())) // 2  # a pixel costs less
        pause = self._figure.app.drawn.resume_after
        starts_slow_work = pause is not None and pause < LEAST_FRAME_MILLISECONDS
        if starts_slow_work:
            self._at = None
            return None
        same_controls = list(self._figure.controls) == list(state.values)
        keeps_context = _is_plain(state, request) and same_controls and not state.is_playing
        context = state.context if keeps_context else None
        before = [] if request["kind"] == "opened" else state.path
        self._at = self._keep(reply, [*before, request], context)
        return self._at

    def _keep(self, reply: Message, path: list[Message], context: int | None) -> State:
        """The state with this reply. With no `context`, a new state starts its own."""
        fingerprint = json.dumps([reply, self._hidden_values()])
        if fingerprint not in self._by_fingerprint:
            details = self._figure.details()
            self.effort += len(details)
            controls = self._figure.controls
            number = len(self.states)
            state = State(
                number,
                reply | {"details": details},
                path,
                number if context is None else context,
                values={key: shown_value(control) for key, control in controls.items()},
                choices=[choices for choices in requests_for(self._figure) if choices],
                plain={key for key, control in controls.items() if only_sets_a_value(control)},
                is_playing=self._figure.app.drawn.resume_after is not None,
            )
            self.states.append(state)
            self._by_fingerprint[fingerprint] = state
        return self._by_fingerprint[fingerprint]

    def _hidden_values(self) -> list[str]:
        """What was changed and is now out of sight, as behind More. It may matter later."""
        shown = self._figure.controls
        for key, control in shown.items():
            self._first_seen.setdefault(control, (key, shown_value(control)))
        return sorted(
            f"{key}={shown_value(control)}"
            for control, (key, first) in self._first_seen.items()
            if control not in shown.values() and shown_value(control) != first
        )

    def _go_to(self, state: State) -> None:
        """Within a context, moving the controls is quicker than making a new figure."""
        if self._at is state:
            return
        if self._at and self._at.context == state.context:
            for key, value in state.values.items():
                if key in state.plain and value != self._at.values[key]:
                    self._repeat({"kind": "moved", "value": [key, value]})
            controls = self._figure.controls
            if {key: shown_value(control) for key, control in controls.items()} == state.values:
                return
        self._start_again()
        for request in state.path:
            self._repeat(request)

    def _repeat(self, request: Message) -> None:
        self._figure.act(request["kind"], request["value"])
        self._hidden_values()  # this notes the controls that have come into view
        self.effort += EFFORT_OF_A_SCENE

    def _start_again(self) -> None:
        self._figure = self._make()
        self._first_seen: dict[Control, tuple[str, object]] = {}  # its key and its value
        self._hidden_values()
        self.effort += EFFORT_OF_A_NEW_FIGURE


def _question(state: State, request: Message) -> Question:
    if request["kind"] == "opened":
        return ["opened", request["value"]]
    if _is_plain(state, request):
        key, value = request["value"]
        return ["settings", state.context, *(state.values | {key: value}).values()]
    return ["after", state.number, request["kind"], request["value"]]


def _is_plain(state: State, request: Message) -> bool:
    return request["kind"] == "moved" and request["value"][0] in state.plain


def _choices_of(state: State, *kinds: str) -> list[list[Message]]:
    """Those of the controls of these kinds."""
    keys = {one["key"] for bar in state.reply["bars"] for one in bar if one["kind"] in kinds}
    moves = [choices for choices in state.choices if choices[0]["kind"] == "moved"]
    return [choices for choices in moves if choices[0]["value"][0] in keys]
