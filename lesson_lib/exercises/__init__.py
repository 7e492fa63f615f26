"""What a learner does: predict, practise, check an answer, ask for a hint, read a solution."""

from lesson_lib.exercises.guessing.practice import practise
from lesson_lib.exercises.guessing.prediction import predict
from lesson_lib.exercises.learner_calls import check, hint, solution

__all__ = ["check", "hint", "practise", "predict", "solution"]
