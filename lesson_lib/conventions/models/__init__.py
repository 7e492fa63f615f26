"""The poolings of a whole model: their specs, their shapes, and what is worth knowing."""

from lesson_lib.conventions.models.layer import ModelLayer  # noqa: F401 (for the views and the CLI)
from lesson_lib.conventions.models.review import remarks  # noqa: F401 (likewise)
from lesson_lib.conventions.models.sources import open_model, read_model  # noqa: F401 (likewise)
