"""Which implementations are timed on which workloads, at each level of effort."""

from collections.abc import Callable
from typing import NamedTuple

from lesson_lib.benchmark.peers import installed_peers
from lesson_lib.benchmark.processes import Score, start_workers
from lesson_lib.benchmark.workloads import CLIFFS, WORKLOADS, Workload
from lesson_lib.experiments.timing import YARDSTICKS
from lesson_lib.formulations import FORMULATIONS


class Result(NamedTuple):
    workload: Workload
    scores: dict[str, Score]


class Effort(NamedTuple):
    against_peers: list[Workload]
    layouts: tuple[str, ...]
    between_formulations: list[Workload]  # smaller, since pure Python takes part
    cliffs: list[Workload]
    bursts: int
    seconds: float  # in each burst


def _shrunk(names: str, reads: int) -> list[Workload]:
    return [WORKLOADS[name].shrunk(reads) for name in names.split()]


EFFORTS = {
    "full": Effort(
        list(WORKLOADS.values()),
        ("NCHW", "NHWC"),
        _shrunk("LeNet ResNet SPPF DenseNet Global P-norm", 2**21),
        CLIFFS,
        bursts=7,
        seconds=0.03,
    ),
    "quick": Effort(
        _shrunk("LeNet ResNet", 2**22),
        ("NCHW",),
        _shrunk("LeNet", 2**19),
        [],
        bursts=2,
        seconds=0.02,
    ),
    "tiny": Effort(
        _shrunk("ResNet Global P-norm", 2**11),
        ("NCHW", "NHWC"),
        _shrunk("LeNet", 2**11),
        [cliff.shrunk(2**11) for cliff in CLIFFS if cliff.name.startswith("ResNet")],
        bursts=1,
        seconds=0,
    ),
}


def run(effort_name: str, report: Callable[[str], None]) -> list[Result]:
    """Time every workload of one of EFFORTS, and `report` each as it starts."""
    effort = EFFORTS[effort_name]
    with_peers = ["dispatch", "memory", *installed_peers()]
    ours = [*YARDSTICKS, *FORMULATIONS]
    comparisons = [
        (workload, layout, with_peers)
        for workload in effort.against_peers
        for layout in effort.layouts
    ]
    comparisons += [(workload, "NCHW", ours) for workload in effort.between_formulations]
    comparisons += [
        (cliff, layout, ["dispatch"]) for cliff in effort.cliffs for layout in effort.layouts
    ]
    results = []
    with start_workers(with_peers + ours) as workers:
        for number, (base, layout, names) in enumerate(comparisons, 1):
            report(f"[{number}/{len(comparisons)}] {base.name} {layout}: {', '.join(names)}")
            for workload in (base.variant(layout, False), base.variant(layout, True)):
                scores = workers.compare(workload, names, effort.bursts, effort.seconds)
                if base in effort.cliffs:
                    twin = workers.compare(workload.ordinary, names, effort.bursts, effort.seconds)
                    scores["ordinary"] = twin["dispatch"]
                results.append(Result(workload, scores))
    return results
