"""Other systems' layers and models, to and from PoolSpec. See docs/conventions.md."""

from lesson_lib.conventions.comparison import SYSTEMS  # noqa: F401 (for the views)
from lesson_lib.conventions.models import read_model
from lesson_lib.conventions.parsers.pasted_layers import read_layer
from lesson_lib.conventions.translation import from_framework, to_framework

__all__ = ["from_framework", "read_layer", "read_model", "to_framework"]
