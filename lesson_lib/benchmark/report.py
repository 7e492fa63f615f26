"""Run the benchmark, print its tables, and save its times and its chart."""

import io
import sys
from pathlib import Path

from lesson_lib.benchmark import peers, schedule, scoreboard, worker
from lesson_lib.benchmark.first_calls import time_first_calls
from lesson_lib.files.safe_write import CommandError, write_whole, writing_in


def report_benchmark(effort: str, json_file: Path | None, chart_file: Path | None) -> None:
    try:
        results = schedule.run(effort, _report_step)
    except worker.Disagreement as error:
        raise CommandError(str(error)) from error
    print(scoreboard.as_text(results))
    print("\ndispatch is timed with its default settings, after one call that may compile.")
    if effort == "full":
        print(f"Twelve first calls, with nothing compiled: {time_first_calls():.1f} s")
    if missing := [name for name in peers.PEERS if name not in peers.installed_peers()]:
        print(f"\nNot installed: {', '.join(missing)}. To time them too, run")
        print("  uv run --with torch --with onnx --with onnxruntime pooling-lessons bench")
    if json_file:
        with writing_in(json_file.parent):
            write_whole(json_file, scoreboard.as_json(results).encode())
    if chart_file:
        scoreboard.as_chart(results).savefig(chart := io.BytesIO(), format=chart_file.suffix[1:])
        with writing_in(chart_file.parent):
            write_whole(chart_file, chart.getvalue())


def report_features() -> None:
    from lesson_lib.benchmark.features import time_features  # it loads every view

    print(scoreboard.machine_text(), scoreboard.table(time_features(_report_step)), sep="\n\n")


def _report_step(step: str) -> None:
    print(step, file=sys.stderr)
