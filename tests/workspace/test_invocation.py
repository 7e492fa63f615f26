import subprocess

from lesson_lib.workspace.invocation import command_line


def test_a_suggested_command_runs_in_a_shell_in_any_folder(tmp_path):
    subprocess.run(command_line("copy", "my work (1)"), shell=True, cwd=tmp_path, check=True)
    assert (tmp_path / "my work (1)" / "00_start.ipynb").exists()
