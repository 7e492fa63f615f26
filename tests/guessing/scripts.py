"""Call the scripts that read numbers and mark guesses, under Node.js."""

import json
import shutil
import subprocess

import pytest

from lesson_lib.exercises.guessing.form import question_data
from lesson_lib.exercises.guessing.notebook import NotebookForm
from lesson_lib.views.scripted import WEB, module_url

needs_node = pytest.mark.skipif(not shutil.which("node"), reason="Node.js is not on PATH")

PROGRAM = """
import {{ {name} as call }} from "{url}";
const results = {calls}.map((given) => {{
  try {{
    const result = call(...given);
    return typeof result === "number" ? String(result) : result;
  }} catch (error) {{
    return {{ problem: error.message }};
  }}
}});
console.log(JSON.stringify(results));
"""


def call_each(script, name, calls):
    program = PROGRAM.format(name=name, url=module_url(script), calls=json.dumps(calls))
    node = [shutil.which("node"), "--input-type=module"]
    return json.loads(subprocess.check_output(node, input=program.encode()))


def read_each(texts):
    """For each text, the number as the cell editor sends it to Python, or {"problem": why}."""
    return call_each(WEB / "numbers.js", "readNumber", [[text] for text in texts])


def mark_each(guesses):
    """For each (question, entries), {"marks": ..., "reply": ...} or {"problem": why}."""
    calls = [[question_data(question), entries] for question, entries in guesses]
    return call_each(NotebookForm.SCRIPT.with_name("marking.js"), "mark", calls)
