"""The explanation that a verdict opens with."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

from lesson_lib.diagnosis.runs import Case


@dataclass(frozen=True)
class Mistake:
    """A way to go wrong. `imitate` maps a case's values to what code with this mistake returns."""

    name: str
    advice: str
    imitate: Callable[..., object] | None = None
    remark: str = ""  # such as on which inputs it shows
    case: Case | None = None  # the input that it is about, if that is not the plainest failure
    edit: str = ""  # a diff that corrects the code, if one was found

    def __str__(self) -> str:
        sentences = [f"**{self.name}.**", self.advice, self.remark]
        return " ".join(sentence for sentence in sentences if sentence)

    def with_remark(self, remark: str) -> Self:
        return replace(self, remark=f"{self.remark} {remark}".strip())


class Symptom(Mistake):
    """Something seen in the results, whose cause is not known. A verdict adds which inputs fail."""


class PartialCause(Mistake):
    """A mistake whose imitation gives the code's results for one value of a setting only."""
