"""A form in a notebook. The browser learns the answer only after a guess."""

from pathlib import Path
from typing import Any

import traitlets

from lesson_lib.exercises.guessing import pages
from lesson_lib.exercises.guessing.form import Form
from lesson_lib.views.lifetime import replace_earlier
from lesson_lib.views.scripted import Scripted


class NotebookForm(Scripted):
    SCRIPT, STYLES = Path(__file__).with_name("form.js"), Path(__file__).with_name("form.css")

    posed: Any = traitlets.Dict().tag(sync=True)
    outcome: Any = traitlets.Dict().tag(sync=True)

    def __init__(self, form: Form) -> None:
        super().__init__(posed=form.posed, outcome=form.outcome)
        self._form = form
        self.on_msg(lambda _, sent, __: self.receive(sent))

    def receive(self, sent: dict[str, Any]) -> None:
        if "problem" in self.outcome:
            self.outcome = {}  # so that the same problem, met twice, is still a change
        self._form.receive(sent)
        with self.hold_sync():
            self.outcome, self.posed = self._form.outcome, self._form.posed

    def __repr__(self) -> str:
        return repr(self._form)

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        """The live form; a folded answer for where there is no kernel; and text for nbval.

        The metadata's key is the mark that workspace/save_hook.py looks for.
        """
        replace_earlier(self)
        still = {"text/html": pages.still_html(*self._form.still()), "text/plain": repr(self)}
        notes = {"memory": self.posed["memory"]} if "memory" in self.posed else {}
        return super()._repr_mimebundle_(**options) | still, {"pooling_lessons": notes}
