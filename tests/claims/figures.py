"""What the tests of lessons 7 to 11 read from a lesson and its figures."""

from tests.widgets.driving import scene


def words(lesson):
    prose = " ".join(cell.source for cell in lesson.cells if cell.cell_type == "markdown")
    return sum(any(map(str.isalnum, word)) for word in prose.split())


def steps(view):
    return view._app.drawn.steps()


def kept_by(view):
    """The names of the grids that show an array which a layer kept."""
    parts = scene(view)["parts"]
    return {name for name in parts if "keeps" in parts[name]["title"] and "nothing" not in name}
