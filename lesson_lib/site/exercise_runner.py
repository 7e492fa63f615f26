"""The Python behind a page's exercises. It runs in a worker of its own, which the page can stop."""

import ast
import io
import json
import linecache
import symtable
import traceback
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout, suppress

from lesson_lib.diagnosis.cards import FAILED, MOST_CHARACTERS, Code, Mistake, Verdict, prose
from lesson_lib.exercises.catalogue import EXERCISES
from lesson_lib.exercises.guessing.problems import dealt_data
from lesson_lib.exercises.judges import judge
from lesson_lib.exercises.learner_calls import HOW_TO_EDIT
from lesson_lib.site import cells

FILE_NAME = "<your code>"
COULD_NOT_RUN = Mistake("Python could not run your code", "The message below says where and why.")


class Printed(io.StringIO):
    """Keeps only the start, because an endless loop may print."""

    def write(self, text: str) -> int:
        if self.tell() <= MOST_CHARACTERS:
            super().write(text)
        return len(text)


def answer(request_json: str) -> str:
    """What web/python.js calls."""
    request = json.loads(request_json)
    kind = request.pop("kind")
    return json.dumps(dealt_data(**request) if kind == "deal" else check_code(**request))


def check_code(name: str, code: str, call: str, earlier: list[str]) -> dict[str, object]:
    """Run `code` and then `call`, as a notebook would after the `earlier` code cells."""
    printed = Printed()
    try:
        names = names_from(earlier, code)
        with redirect_stdout(printed), redirect_stderr(printed):
            run(code, FILE_NAME, names)
        verdict = eval(call, names | {"check": check_on_a_page})
    except BaseException as error:  # SystemExit too
        verdict = Verdict(FAILED, name, [Code.clipped(described(error))], COULD_NOT_RUN)
    edit = prose(HOW_TO_EDIT) + Code(verdict.edit).html() if verdict.edit else ""
    return {
        "passed": bool(verdict),
        "html": verdict._repr_html_(),
        "text": repr(verdict),
        "printed": Code.clipped(printed.getvalue()).text,
        "edit": edit,
    }


def check_on_a_page(name: str, answer: object) -> Verdict:
    """`check`, without its last sentence, which sends the learner to a new code cell."""
    return judge(EXERCISES.find(name), answer)


def names_from(earlier: list[str], code: str) -> dict[str, object]:
    """Run only the earlier statements that give `code` its global names."""
    wanted = set(global_names(symtable.symtable(code, FILE_NAME, "exec")))
    needed = cells.script(earlier, "\n".join(wanted))[0]
    names: dict[str, object] = {"__name__": "__main__", "display": print}
    for number, statement in enumerate(cells.statements(needed)):
        # One that fails, such as an unfinished answer, leaves its name undefined, as in a notebook.
        with suppress(Exception), redirect_stdout(Printed()):
            run(ast.unparse(statement), f"<earlier code {number}>", names)
    return names


def global_names(scope: symtable.SymbolTable) -> Iterator[str]:
    for symbol in scope.get_symbols():
        if symbol.is_global() and symbol.is_referenced():
            yield symbol.get_name()
    for inner in scope.get_children():
        yield from global_names(inner)


def run(source: str, file_name: str, names: dict[str, object]) -> None:
    """`check` reads an answer's lines from linecache, where a notebook puts them too."""
    lines = f"{source}\n".splitlines(keepends=True)
    linecache.cache[file_name] = (len(source), None, lines, file_name)
    exec(compile(source, file_name, "exec"), names)


def described(error: BaseException) -> str:
    """A traceback with only the learner's own lines."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if frame.filename == FILE_NAME]
    return "".join(traceback.format_list(own[-3:]) + traceback.format_exception_only(error))
