"""What the last release showed to its users."""

import json
from pathlib import Path

SAMPLES = Path(__file__).parents[1] / "samples"
LAST_RELEASE = SAMPLES / "8ae4fe0"


def read_json_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


# The code cells of each of its notebooks, and the examples of each page of its docs.
PROGRAMS = {
    program["name"]: program["cells"]
    for program in read_json_lines(LAST_RELEASE / "programs.jsonl")
}
