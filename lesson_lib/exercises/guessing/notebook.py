"""A form in a notebook."""

from pathlib import Path
from typing import Any

import traitlets

from lesson_lib.exercises.guessing.form import Form, Json
from lesson_lib.exercises.guessing.problems import dealt_data
from lesson_lib.views.lifetime import replace_earlier
from lesson_lib.views.scripted import Scripted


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

    def _repr_mimebundle_(self, **options: Any) -> tuple[Json, Json]:
        """The live form; a folded answer for where there is no kernel; and text for nbval.

        The metadata's key is the mark that workspace/save_hook.py looks for.
        """
        replace_earlier(self)
        still = {"text/html": self._form._repr_html_(), "text/plain": repr(self)}
        notes = {"memory": self.posed["memory"]}
        return super()._repr_mimebundle_(**options) | still, {"pooling_lessons": notes}
