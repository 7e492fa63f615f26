"""The benchmark's results as Markdown tables, as JSON and as a chart."""

import json
import platform
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from statistics import geometric_mean
from typing import TYPE_CHECKING

import numba
from llvmlite.binding import get_host_cpu_name

from lesson_lib.benchmark.peers import PEERS, installed_peers
from lesson_lib.benchmark.schedule import Result
from lesson_lib.benchmark.workloads import NETWORKS
from lesson_lib.formulations import FORMULATIONS
from lesson_lib.phrases import text_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PASSES = {False: "forward", True: "forward and backward"}


def machine() -> dict[str, str]:
    packages = ["numba", "numpy", *(PEERS[name].modules[0] for name in installed_peers())]
    return {
        "processor": get_host_cpu_name(),
        "threads": str(numba.config.NUMBA_NUM_THREADS),
        "system": platform.system(),
        "python": platform.python_version(),
    } | {package: version(package) for package in packages}


def machine_text() -> str:
    return ", ".join(f"{name} {value}" for name, value in machine().items())


def as_text(results: Sequence[Result]) -> str:
    parts = [machine_text()]
    for training, name in PASSES.items():
        chosen = [result for result in results if result.workload.training == training]
        with_peers = [result for result in chosen if "memory" in result.scores]
        parts += [f"dispatch and its peers, {name} (float32, ms)", _peer_table(with_peers)]
        parts += _means(with_peers)
        if cliffs := [result for result in chosen if "ordinary" in result.scores]:
            parts += [f"Unusual input against plain float32, {name} (ms)", _cliff_table(cliffs)]
        parts.append(f"The formulations, {name} (speed-up over pure Python; peak MB)")
        parts.append(_formulation_table([r for r in chosen if "python" in r.scores]))
    if raced := [result for result in results if _rivals(result)]:
        parts += ["dispatch's time, and its lead over the fastest peer", _summary_table(raced)]
    return "\n\n".join(parts)


def as_json(results: Sequence[Result]) -> str:
    records = [
        {
            "workload": workload.name,
            "shape": workload.shape,
            "spec": workload.spec.to_dict(),
            "training": workload.training,
            "scores": {name: score._asdict() for name, score in scores.items()},
        }
        for workload, scores in results
    ]
    return json.dumps({"version": 1, "machine": machine(), "results": records}, indent=1)


def as_chart(results: Sequence[Result]) -> "Figure":
    """dispatch's lead over the fastest peer or, with no peer installed, over pure Python."""
    from matplotlib.figure import Figure

    with_peers = [result for result in results if _rivals(result)]
    rival = "the fastest peer" if with_peers else "pure Python"
    shown = with_peers or [result for result in results if "python" in result.scores]
    figure = Figure(figsize=(9, 1.5 + len(shown) / 8), layout="constrained")
    for axes, (training, name) in zip(figure.subplots(1, 2), PASSES.items(), strict=True):
        chosen = [result for result in shown if result.workload.training == training]
        bars = axes.barh([_label(result) for result in chosen], list(map(_lead, chosen)), log=True)
        axes.bar_label(bars, fmt="%.1f×", padding=2)
        axes.xaxis.set_major_formatter("{x:g}")
        axes.axvline(1, color="black", linewidth=1)
        axes.margins(x=0.35, y=0.01)
        axes.invert_yaxis()
        axes.set(title=name, xlabel=f"times as fast as {rival}")
    return figure


def _means(results: Sequence[Result]) -> Iterator[str]:
    networks = [r for r in results if r.workload.name in {each.name for each in NETWORKS}]
    if raced := [result for result in networks if _rivals(result)]:
        usual = [result for result in raced if result.workload.spec.mode != "pnorm"]
        yield f"Geometric mean of the networks' leads: {geometric_mean(map(_lead, raced)):.2f}x"
        worst = min(raced, key=_lead)
        yield f"Smallest lead among the networks: {_lead(worst):.2f}x, {_label(worst)}"
        if usual:
            yield f"Without the p-norm: {geometric_mean(map(_lead, usual)):.2f}x"
    if networks:
        above = geometric_mean(_slowdown(result, "memory") for result in networks)
        yield f"Geometric mean of the networks' times over the memory limit: {above:.2f}x"


def _slowdown(result: Result, yardstick: str) -> float:
    return result.scores["dispatch"].seconds / result.scores[yardstick].seconds


def _label(result: Result) -> str:
    return f"{result.workload.name} {result.workload.spec.layout}"


def _rivals(result: Result) -> list[float]:
    return [score.seconds for name, score in result.scores.items() if name in PEERS]


def _lead(result: Result) -> float:
    rivals = _rivals(result) or [result.scores["python"].seconds]
    return min(rivals) / result.scores["dispatch"].seconds


def _peer_table(results: Sequence[Result]) -> str:
    names = [n for n in ("dispatch", "memory", *PEERS) if any(n in r.scores for r in results)]
    rows = [["workload", *names, "lead", "x memory", "peak MB"]]
    for result in results:
        scores = result.scores
        ours = result.scores["dispatch"]
        times = [f"{scores[n].seconds * 1e3:.3g}" if n in scores else "-" for n in names]
        lead = f"{_lead(result):.2f}x" if _rivals(result) else "-"
        above_limit = f"{_slowdown(result, 'memory'):.1f}"
        rows.append([_label(result), *times, lead, above_limit, _megabytes(ours.peak_bytes)])
    return table(rows)


def _summary_table(results: Sequence[Result]) -> str:
    """A row for each workload, and a column for each pass and layout."""
    rows: dict[str, dict[str, str]] = {}
    for result in results:
        workload = result.workload
        column = f"{'Training' if workload.training else 'Forward'}, {workload.spec.layout}"
        cell = f"{result.scores['dispatch'].seconds * 1e3:.3g} ms, {_lead(result):.1f}×"
        rows.setdefault(workload.name, {})[column] = cell
    columns = sorted({column for cells in rows.values() for column in cells})
    body = [[name, *(cells.get(column, "-") for column in columns)] for name, cells in rows.items()]
    return table([["Workload", *columns], *body])


def _cliff_table(results: Sequence[Result]) -> str:
    rows = [["workload", "dispatch", "ordinary", "x ordinary"]]
    for result in results:
        times = [f"{result.scores[name].seconds * 1e3:.3g}" for name in rows[0][1:3]]
        rows.append([_label(result), *times, f"{_slowdown(result, 'ordinary'):.2f}"])
    return table(rows)


def _formulation_table(results: Sequence[Result]) -> str:
    names = ["numpy", *FORMULATIONS]
    rows = [["workload", "shape", "Python, ms", *names]]
    for result in results:
        python = result.scores["python"].seconds
        scores = (result.scores[n] for n in names)
        cells = [f"{python / s.seconds:.0f}x; {_megabytes(s.peak_bytes)}" for s in scores]
        shape = "x".join(map(str, result.workload.shape))
        rows.append([_label(result), shape, f"{python * 1e3:.0f}", *cells])
    return table(rows)


def _megabytes(size: int | None) -> str:
    return "-" if size is None else f"{size / 1e6:.1f}"


def table(rows: list[list[str]]) -> str:
    """Markdown, in aligned columns."""
    header, *body = rows
    rule = ["---", *["--:"] * (len(header) - 1)]
    fenced = [[f"| {cell}" for cell in row] + ["|"] for row in (header, rule, *body)]
    return "\n".join(text_table(fenced))
