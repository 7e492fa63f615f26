"""The benchmark runs from end to end, and its tables do the right sums."""

import json
import os

import pytest
from PIL import Image

from lesson_lib import FORMULATIONS
from lesson_lib.benchmark import features, peers, schedule, scoreboard, worker
from lesson_lib.benchmark.processes import Score
from lesson_lib.benchmark.schedule import Result
from lesson_lib.benchmark.workloads import WORKLOADS
from lesson_lib.cli import main
from tests.promises.release import LAST_RELEASE


def bench(*arguments):
    return main(["bench", *map(str, arguments)])


@pytest.mark.slow
@pytest.mark.long
def test_a_tiny_run_prints_tables_and_writes_both_files(tmp_path, capsys, monkeypatch):
    for module in (peers, schedule):
        monkeypatch.setattr(module, "installed_peers", list)
    monkeypatch.setenv("OMP_PROC_BIND", "false")
    environment = dict(os.environ)
    saved, chart = tmp_path / "times.json", tmp_path / "chart.PNG"
    assert bench("--tiny", "--json", saved, "--chart", chart) == 0
    printed = capsys.readouterr()
    assert "| ResNet NHWC" in printed.out and "--with torch" in printed.out
    assert "| ResNet, one NaN NHWC" in printed.out
    assert "[1/13] ResNet NCHW" in printed.err
    assert dict(os.environ) == environment
    record = json.loads(saved.read_text())
    results = record["results"]
    released = json.loads((LAST_RELEASE / "benchmark.json").read_bytes())
    old = released["results"][0]
    assert record["version"] == released["version"] and list(record) == list(released)
    assert list(results[0]) == list(old)
    assert list(results[0]["scores"]["dispatch"]) == list(old["scores"]["dispatch"])
    timed = {name for result in results for name in result["scores"]}
    assert timed == {*FORMULATIONS, "python", "numpy", "memory", "ordinary"}
    with Image.open(chart) as picture:
        assert picture.format == "PNG"


def test_the_mean_is_of_the_networks_leads_over_the_fastest_peer():
    def result(name, *seconds):
        entrants = zip(("dispatch", "memory", "PyTorch", "ONNX Runtime"), seconds, strict=True)
        return Result(WORKLOADS[name], {entrant: Score(time, 0) for entrant, time in entrants})

    results = [
        result("LeNet", 1, 1, 2, 3),
        result("VGG", 1, 1, 9, 8),
        result("31x31", 1, 1, 50, 60),
    ]
    text = scoreboard.as_text(results)
    assert "leads: 4.00x" in text and "50.00x" in text
    assert "Smallest lead among the networks: 2.00x, LeNet NCHW" in text and "ms, 8.0×" in text
    text = scoreboard.as_text([*results, result("P-norm", 8, 1, 256, 300)])
    assert "leads: 8.00x" in text and "p-norm: 4.00x" in text and "limit: 2.00x" in text


@pytest.mark.parametrize(
    ("flag", "name", "cause"),
    [("--chart", "a.txt", ".png"), ("--json", "none/a.json", "no folder")],
)
def test_a_bad_path_is_refused_before_any_timing(tmp_path, capsys, flag, name, cause):
    with pytest.raises(SystemExit):
        bench(flag, tmp_path / name)
    assert cause in capsys.readouterr().err


def test_a_workload_shrinks_batch_first():
    assert WORKLOADS["VGG"].shrunk(64 * 224 * 224).nchw == (1, 64, 224, 224)
    assert WORKLOADS["VGG"].shrunk(8 * 112 * 112).nchw == (1, 8, 112, 112)


def test_a_wrong_answer_is_not_timed(tmp_path, monkeypatch):
    workload = WORKLOADS["8x8"]
    worker.write_problem(workload, tmp_path)
    assert worker.prepare("dispatch", workload, tmp_path)
    monkeypatch.setattr(worker, "pool2d", lambda x, spec: x[..., ::2, ::2])
    with pytest.raises(worker.Disagreement, match="dispatch and loops disagree on y"):
        worker.prepare("dispatch", workload, tmp_path)


@pytest.mark.long
def test_every_feature_runs_at_both_sizes(capsys, monkeypatch):
    def once(call):
        call()
        return 1.5

    monkeypatch.setattr(features, "_seconds", once)
    assert bench("--features") == 0
    lines = capsys.readouterr().out.splitlines()[2:]
    rows = {cells[1].strip(): cells[3:5] for cells in (line.split("|") for line in lines)}
    for name in ("`explore`, slider", "`save`, GIF", "`read_model`", "command `progress`"):
        assert [cell.strip() for cell in rows[name]] == ["1,500", "1,500"]


def test_the_answers_that_are_timed_are_right_and_wrong_as_named():
    assert features.check("max_pool_2x2", features._block_max)
    assert not features.check("max_pool_2x2", features._block_max_with_a_slip)
