"""Where the lessons and their images are: inside an installed wheel, or in the checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_ROOT = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent

NOTEBOOKS = _ROOT / "notebooks"
ASSIGNMENT = _ROOT / "assignment" / "assignment.ipynb"  # apart, as its tests fail until it is done
ASSETS = _ROOT / "assets"


def lessons() -> list[Path]:
    """The notebooks that came with the package, in the order of the course."""
    return sorted(NOTEBOOKS.glob("*.ipynb"))


def handouts() -> list[Path]:
    """The notebooks of which a learner gets a copy."""
    return [*lessons(), ASSIGNMENT]
