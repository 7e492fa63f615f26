"""Run notebooks again and store their outputs, so that only a real change shows in a diff."""

from pathlib import Path
from typing import TYPE_CHECKING

from lesson_lib.files.bundled import lessons
from lesson_lib.files.safe_write import CommandError, write_whole, writing_in
from lesson_lib.workspace.save_hook import WIDGET_VIEW
from lesson_lib.workspace.verdicts import PASSED, verdicts_in

if TYPE_CHECKING:
    from nbformat import NotebookNode

CELL_SECONDS = 600
KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}


def refresh(paths: list[Path]) -> None:
    """Refresh each notebook, or every lesson.

    One that fails, gets edited meanwhile, or would lose a learner's verdict is left as it was.
    """
    import nbformat

    for path in paths or lessons():
        content, notebook = _read(path)
        saved_verdicts = set(verdicts_in(notebook))
        _run(notebook, path)
        _refuse_to_lose(saved_verdicts, notebook, path)
        _drop_what_varies(notebook)
        with writing_in(path.parent):
            if not path.exists() or path.read_bytes() != content:
                raise CommandError(f"{path} changed while it ran, and was not written. Try again.")
            write_whole(path, f"{nbformat.writes(notebook)}\n".encode())
        print(f"Refreshed {path}")


def _read(path: Path) -> tuple[bytes, "NotebookNode"]:
    import nbformat

    try:
        content = path.read_bytes()
        return content, nbformat.reads(content.decode("utf-8-sig"), as_version=4)
    except (OSError, ValueError, AttributeError, nbformat.ValidationError) as error:
        raise CommandError(f"cannot read {path} as a notebook: {error}") from error


def _run(notebook: "NotebookNode", path: Path) -> None:
    from nbclient import NotebookClient
    from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

    client = NotebookClient(
        notebook,
        kernel_name=KERNEL["name"],
        timeout=CELL_SECONDS,
        coalesce_streams=True,  # where a stream is cut depends on timing
        record_timing=False,
        store_widget_state=False,
    )
    try:
        client.execute(cwd=str(path.parent))
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        raise CommandError(f"{path} failed, so it was not changed.\n{error}") from error


def _refuse_to_lose(saved: set[tuple[str, str]], notebook: "NotebookNode", path: Path) -> None:
    """`progress` counts saved verdicts, and an answer may have been changed since its check."""
    if any(path.resolve() == lesson.resolve() for lesson in lessons()):
        return  # the course's own notebooks hold no learner's work
    new = set(verdicts_in(notebook))
    lost = {exercise for exercise, _ in saved - new if (exercise, PASSED) not in new}
    if lost:
        raise CommandError(
            f"{path} was not changed, because that would erase the saved result of "
            f"{', '.join(sorted(lost))}. Refresh a copy whose outputs you have cleared."
        )


def _drop_what_varies(notebook: "NotebookNode") -> None:
    notebook.metadata.pop("widgets", None)
    notebook.metadata.update(kernelspec=KERNEL, language_info={"name": "python"})
    for cell in notebook.cells:
        cell.metadata.pop("execution", None)
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(WIDGET_VIEW, None)
