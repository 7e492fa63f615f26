"""JupyterLab's Run All scrolls to the last cell. The tour's last cell scrolls back."""

from pathlib import Path

import traitlets

from lesson_lib.views.scripted import Output, Scripted, live_output


class ReturnToTop(Scripted):
    SCRIPT = Path(__file__).with_suffix(".js")

    done = traitlets.Bool().tag(sync=True)  # so that a reloaded page does not scroll again

    def _repr_mimebundle_(self, **_: object) -> Output:
        return live_output(self, {"text/plain": ""}, {})


def return_to_top() -> ReturnToTop:
    """Scroll to the first cell of the notebook, if this cell is in view when it runs."""
    return ReturnToTop()
