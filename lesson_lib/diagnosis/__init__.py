"""Find out what a pooling does, by running it. The exercises' checker uses the same engine."""

from lesson_lib.diagnosis.checker import check_pooling
from lesson_lib.diagnosis.identification import identify

__all__ = ["check_pooling", "identify"]
