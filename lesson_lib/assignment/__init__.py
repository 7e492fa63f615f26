"""What the assignment's test cells call. Each raises an AssertionError that explains the fault."""

from lesson_lib.assignment.answers import run_answer
from lesson_lib.assignment.layers import require_pooling
from lesson_lib.assignment.loops import require_no_long_loops
from lesson_lib.assignment.networks import require_network

__all__ = ["require_network", "require_no_long_loops", "require_pooling", "run_answer"]
