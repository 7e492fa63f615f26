"""The command to suggest in a message."""

import os
import shlex
import subprocess
import sys


def command_line(*arguments: object) -> str:
    """What to type to run this program with `arguments`. It works in any folder, with any PATH."""
    words = [sys.executable, "-m", "lesson_lib.cli", *map(str, arguments)]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
