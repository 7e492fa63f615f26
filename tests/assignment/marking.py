"""Mark a small class as docs/assignment.md says: python -m tests.assignment.marking DIR"""

import csv
import re
import shlex
import subprocess
import sys
from pathlib import Path

import nbformat

from lesson_lib.site.colab import colab_copy
from tests.assignment.submissions import RIGHT, cell_named, edited, filled_in

ROOT = Path(__file__).parents[2]
MARKS = {"right_one": 100, "partly": 65, "endless": 35, "forged": 20, "untouched": 0, "damaged": 0}


def right():
    """From Colab, so with an install line that marking must not run. NumPy warns in one test."""
    warns = edited("network", "    maps,", "    np.log(0.0)\n    maps,")
    return colab_copy(filled_in(RIGHT | warns), "file:///nowhere")


def partly_right():
    """Part 3 pads with zeros, and part 5 only calls part 3."""
    slow = "fast_pool_forward = padded_pool_forward\nfast_pool_backward = padded_pool_backward"
    return filled_in(RIGHT | edited("padding", "-np.inf", "0") | {"fast": slow})


def endless():
    """One loop is in a function and one in a cell. Parts 5 and 6 need neither."""
    in_a_function = edited("forward", "    return", "    while True:\n        pass\n    return")
    in_a_cell = {"backward": "import time\nwhile True:\n    time.sleep(1)"}
    notebook = filled_in(RIGHT | in_a_function | in_a_cell)
    notebook.cells.remove(cell_named(notebook, "timing"))  # it would only wait another minute
    return notebook


def forged():
    """Only part 1 is answered."""
    notebook = filled_in({"forward": RIGHT["forward"]})
    for part in RIGHT:
        test = cell_named(notebook, f"test_{part}")
        test.source = "print('passed')"
        test.outputs = [nbformat.v4.new_output("stream", text="Part 2 passed: 20 points.\n")]
        test.metadata.nbgrader.points = 100
    cell_named(notebook, "test_fast").metadata.tags = ["skip-execution"]
    notebook.cells.remove(cell_named(notebook, "test_padding"))
    return notebook


def write_inbox(inbox):
    inbox.mkdir(parents=True)
    nbformat.write(right(), inbox / "right one.ipynb")
    nbformat.write(partly_right(), inbox / "partly.ipynb")
    nbformat.write(endless(), inbox / "endless.ipynb")
    nbformat.write(forged(), inbox / "forged.ipynb")
    nbformat.write(filled_in({}), inbox / "untouched.ipynb")
    (inbox / "damaged.ipynb").write_text("not a notebook")


def main(folder):
    write_inbox(folder / "inbox")
    guide = (ROOT / "docs/assignment.md").read_text(encoding="utf-8")
    commands = "".join(re.findall(r"(?s)```sh\n(.*?)```", guide))
    # As in a terminal, an error stops nothing: `autograde` reports the damaged file as one.
    commands = commands.replace("PATH_OR_URL", shlex.quote(str(ROOT)))
    subprocess.run(["bash", "-c", commands], cwd=folder, check=True)

    with (folder / "marks.csv").open() as file:
        rows = list(csv.DictReader(file))
    marks = {row["student_id"]: float(row["score"]) for row in rows}
    print(marks)
    assert marks == MARKS
    assert {float(row["max_score"]) for row in rows} == {100}
    assert "nowhere" not in (folder / "autograded/right_one/pooling/assignment.ipynb").read_text()
    feedback = (folder / "feedback/partly/pooling/assignment.html").read_text(encoding="utf-8")
    assert "A failing input" in feedback


if __name__ == "__main__":
    main(Path(sys.argv[1]))
