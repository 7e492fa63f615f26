"""Run a notebook's own cells and move their controls, to test what its text says.

lesson = Lesson("00_start")
view = lesson.run("peak =")
move(view, "window", 4)
choose(view, "average")
assert shown(view, "y") == [[1.5]]
assert lesson.says("One window covers the whole map")
"""

import nbformat

from lesson_lib.files.bundled import NOTEBOOKS
from lesson_lib.site.cells import script
from lesson_lib.views.text import without_bold
from tests.widgets.driving import control, descendants, numbers, rest, scene


class Lesson:
    def __init__(self, name):
        self.cells = nbformat.read(NOTEBOOKS / f"{name}.ipynb", as_version=4).cells
        self.names = {}  # the variables, after the last `run`

    def says(self, words):
        """Whether the text has these words. Line breaks and bold type do not matter."""
        prose = " ".join(cell.source for cell in self.cells if cell.cell_type == "markdown")
        return _plain(words) in _plain(prose)

    def run(self, code):
        """Run the one cell that contains `code`, and return the last thing that it shows.

        Of the earlier cells, only the statements that this cell needs are run.
        """
        sources = [cell.source for cell in self.cells if cell.cell_type == "code"]
        places = [place for place, source in enumerate(sources) if code in source]
        assert len(places) == 1, f"{len(places)} cells contain {code!r}"
        displayed = []
        self.names = {"__name__": "__main__", "display": displayed.append}
        for statements in script(sources[: places[0]], sources[places[0]]):
            displayed.clear()
            exec(statements, self.names)
        return displayed[-1] if displayed else None


def move(view, label, value):
    """Set the slider, menu or check box that has this label, and wait for slow work."""
    widget = control(view, label)
    assert not widget.disabled, f"{label} is disabled"
    widget.value = value
    assert widget.value == value, f"{label} cannot be set to {value}"
    rest(view)


def choose(view, words):
    """Choose the option with these words, in whichever switch or menu has it."""
    having = [one for one in descendants(view) if words in getattr(one, "_options_labels", ())]
    assert len(having) == 1, f"{len(having)} controls offer {words!r}"
    having[0].label = words
    rest(view)


def press(view, label):
    control(view, label).click()
    rest(view)


def shown(view, part):
    """The numbers in one grid, as lists."""
    return numbers(scene(view)["parts"][part]).tolist()


def _plain(text):
    return " ".join(text.replace("**", "").split())


def caption(view, *spot):
    """The large line of text while one cell is selected."""
    return without_bold(view._app.drawn.focus_at(spot).lines[0])
