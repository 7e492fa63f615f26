"""Open the learner's folder in JupyterLab."""

import tempfile
from pathlib import Path

from lesson_lib.files.safe_write import writing_in
from lesson_lib.workspace.lesson_copies import STATE_FOLDER, copy_lessons

START_PAGE = "00_start.ipynb"


def launch(folder: Path, flags: list[str]) -> None:
    """Copy the missing lessons, then serve `folder` until stopped. `flags` go to JupyterLab."""
    from jupyterlab.labapp import LabApp  # slow to import, and no other command needs it

    copy_lessons(folder)
    with writing_in(folder):  # find out now, and not at the first save
        tempfile.TemporaryFile(dir=folder).close()
    given = {flag.partition("=")[0] for flag in flags}
    ours = [f"{name}={value}" for name, value in _settings(folder).items() if name not in given]
    LabApp.launch_instance([*ours, *flags])


def _settings(folder: Path) -> dict[str, object]:
    return {
        "--ServerApp.root_dir": folder.resolve(),
        "--LabApp.default_url": f"/lab/tree/{START_PAGE}",
        # Or Lab would restore the tabs of some other project.
        "--LabApp.workspaces_dir": folder.resolve() / STATE_FOLDER / "workspaces",
        # The only setting that hides the news pop-up.
        "--LabApp.app_settings_dir": Path(__file__).with_name("lab_settings"),
    }
