"""A form in a notebook."""

from pathlib import Path
from typing import Any

import traitlets

from lesson_lib.exercises.guessing.form import Form, Json
from lesson_lib.exercises.guessing.problems import dealt_data
from lesson_lib.views.scripted import Output, Scripted, live_output


class NotebookForm(Scripted):
    SCRIPT = Path(__file__).with_name("form.js")
    STYLES = Path(__file__).with_name("form.css")

    posed: Any = traitlets.Dict().tag(sync=True)

    def __init__(self, form: Form) -> None:
        super().__init__(posed=form.posed)
        self._form = form
        self.on_msg(lambda widget, request, buffers: self.deal(request))

    def deal(self, request: Json) -> None:
        """Practice has used its problems, and asks for more. A guess asks for nothing."""
        self.posed = self.posed | dealt_data(**request)

    def __repr__(self) -> str:
        return repr(self._form)

    def _repr_mimebundle_(self, **_: object) -> Output:
        """The live form; a folded answer for where there is no kernel; and text for nbval."""
        still = {"text/html": self._form._repr_html_(), "text/plain": repr(self)}
        return live_output(self, still, {"memory": self.posed["memory"]})
