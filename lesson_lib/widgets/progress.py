"""A progress bar for training."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

Job = TypeVar("Job")


def progress_bar(jobs: Sequence[Job]) -> Iterator[Job]:
    """Yield the jobs under a moving bar: pass this function to `compare` as `progress`.

    A line of text takes the bar's place at the end, so a saved notebook holds no dead widget.
    """
    import ipywidgets  # here, so that the other widgets load without it
    from IPython.display import DisplayHandle

    meter = ipywidgets.IntProgress(max=len(jobs))
    count = ipywidgets.Label()
    row = ipywidgets.HBox([meter, count])
    output = DisplayHandle()
    output.display(row, metadata={"pooling_lessons": {}})
    try:
        for job in jobs:
            count.value = f"Training network {meter.value + 1} of {len(jobs)}"
            yield job
            meter.value += 1
    finally:
        output.update({"text/plain": f"Trained {meter.value} of {len(jobs)} networks."}, raw=True)
