"""The programs that build the site, and plain words for when one is missing or fails."""

import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path

from lesson_lib.files.safe_write import CommandError

LIVE_EXTRA = ("jupyterlite_core", "pip", "platformdirs")
QUOTED_LINES = 12


def require_tools() -> None:
    """Name all that is missing at once, before any work."""
    needs = []
    if packages := [name for name in LIVE_EXTRA if not find_spec(name)]:
        needs.append(
            f"the `live` extra (missing: {', '.join(packages)}). In a clone of the project, start "
            'the command with `uv run --extra live`, or run `pip install ".[live]"`.'
        )
    if programs := [name for name in ("node", "npm") if not shutil.which(name)]:
        needs.append(f"Node.js 20 or later (not on PATH: {', '.join(programs)}). Install it.")
    if needs:
        raise CommandError("--live needs " + "\nIt also needs ".join(needs))


def run(purpose: str, program: str, *arguments: object, folder: Path) -> str:
    """Run a program in `folder`, and return what it printed."""
    command = [shutil.which(program) or program, *map(str, arguments)]  # npm is npm.cmd on Windows
    done = subprocess.run(
        command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        last_lines = (done.stdout + done.stderr).strip().splitlines()[-QUOTED_LINES:]
        said = "\n  ".join(line[:300] for line in last_lines)
        raise CommandError(f"could not {purpose}. {Path(program).name} said:\n  {said}")
    return done.stdout


def run_in_pyodide(purpose: str, runtime: Path, code: str, *packages: str, folder: Path) -> str:
    """Run `code` with the browser's own Python, under Node.js. It sees `folder` and no other."""
    runner = Path(__file__).with_name("run_python.mjs")
    return run(purpose, "node", runner, runtime.resolve(), code, *packages, folder=folder)
