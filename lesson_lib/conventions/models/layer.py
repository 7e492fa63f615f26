"""The poolings found in a model."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from lesson_lib.conventions.models import shapes
from lesson_lib.conventions.models.shapes import MaybeShape, Shape, Unknown
from lesson_lib.core.spec import PoolSpec


@dataclass(frozen=True)
class ModelLayer:
    """A pooling and its shapes, in the model's own layout. A shape that is unknown is None."""

    spec: PoolSpec
    input_shape: Shape | None
    output_shape: Shape | None
    system: str
    is_signal: bool = False  # it pools one axis, so its spec has one row
    note: str = ""  # why a shape is unknown

    @property
    def plane(self) -> tuple[int, int] | None:
        """The height and width of one channel of the input, if they are known."""
        shape = self.input_shape or ()
        axes = shapes.pooled_axes(self.spec, len(shape), self.is_signal)
        if not axes:
            return None
        height = 1 if self.is_signal else shape[axes[0]]
        width = shape[axes[-1]]
        return (height, width) if height and width else None


@dataclass
class Findings:
    """What a reader has found in a model so far."""

    has_input_shape: bool  # the caller gave one
    layers: dict[str, ModelLayer] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # on what could not be read

    def add(
        self,
        name: str,
        system: str,
        spec: PoolSpec,
        shape: MaybeShape,
        is_signal: bool = False,
        drops_axes: bool = False,
    ) -> MaybeShape:
        """List a pooling, and return the shape of its result.

        A global pooling that `drops_axes` gives (batch, channels).
        """
        after = shapes.followed(name, lambda: shapes.shape_after(spec, shape, is_signal))
        if after and drops_axes:
            after = (after[0], after[shapes.channel_axis(spec.layout)])
        note = f"Some shapes are unknown: {after.why}" if isinstance(after, Unknown) else ""
        layer = ModelLayer(spec, shape or None, after or None, system, is_signal, note)
        self.layers[self._free_name(name)] = layer
        return after

    def _free_name(self, name: str) -> str:
        free_name = name
        number = 1
        while free_name in self.layers:
            number += 1
            free_name = f"{name} ({number})"
        return free_name

    def not_listed(self, name: str, reason: object) -> None:
        self.notes.append(f"Not listed: {name}: {reason}")

    @contextmanager
    def reading(self, name: str) -> Iterator[None]:
        """A pooling that is refused becomes a note, and the rest of the model is still read."""
        try:
            yield
        except (ValueError, TypeError) as error:
            self.not_listed(name, error)
