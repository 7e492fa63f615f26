"""Sliders and switches for every field of a PoolSpec."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from lesson_lib.core.arrays import Shape
from lesson_lib.core.fields import LARGEST, NO_PADDING
from lesson_lib.core.layouts import is_stated
from lesson_lib.core.spec import PoolSpec, check_spec, with_layout_for
from lesson_lib.widgets.shared.controls import Control, choice, names, slider

BASIC = ("mode", "pool_size", "stride", "padding")
TWO_MODES = {"max": "max", "average": "avg"}
MODES = TWO_MODES | {"p-norm": "pnorm"}
EXPONENTS = (1, 1.25, 1.5, 2, 3, 4, 6, 8, 12, 16, 32, 64)
AXES = ("rows", "columns")
SIDES = ("top", "bottom", "left", "right")


class Size(NamedTuple):
    """A field that is set by one slider, or by one slider for each of its `parts`."""

    label: str
    least: int
    most: int
    parts: tuple[str, ...]


SIZES = {
    "pool_size": Size("window", 1, 6, AXES),
    "stride": Size("stride", 1, 6, AXES),
    "padding": Size("padding", 0, 3, SIDES),
    "dilation": Size("dilation", 1, 3, AXES),
    "output_size": Size("bins", 1, 8, AXES),
}
SAME_AS_FIELD = ("mode", "ceil_mode", "border", "ties", "p", "layout")
GROUPS = ("mode", *SIZES, "named_padding", "divisor", *SAME_AS_FIELD[1:], "apart")
# For a first lesson: a switch without the p-norm, and one slider whose windows never overlap.
SIMPLER = {"max_or_average": "mode", "pool_and_stride": "pool_size"}


class SpecControls:
    """`shown` names the GROUPS on view. With "more", a button reveals the rest.

    It may also name any of `extras`, which the widget supplies.
    """

    def __init__(
        self, spec: PoolSpec, shown: Collection[str], extras: Sequence[str] = ("presets",)
    ) -> None:
        asked = names("controls", shown, [*GROUPS, *SIMPLER, "more", *extras])
        self.shown = [SIMPLER.get(name, name) for name in asked]
        self.sizes = {
            name: [slider(label, least, least, most, tunes=True) for _ in parts]
            for name, (label, least, most, parts) in SIZES.items()
        }
        if "pool_and_stride" in asked:
            for one in self.sizes["pool_size"]:
                one.on_change = self._match_stride
        two_modes = "max_or_average" in asked and check_spec(spec).mode != "pnorm"
        self.mode = choice("switch", "", TWO_MODES if two_modes else MODES)
        self.apart = Control("check", "rows ≠ columns", on_change=self._start_together)
        self.adaptive = Control("check", "adaptive")
        rules = ["numbers", "same", "same_lower", "full"]
        self.padding_rule = choice("menu", "pad by", rules, tunes=True)
        self.ceil_mode = Control("check", "ceil mode", tunes=True)
        self.border = choice("menu", "border", ["skip", "zero"])
        self.ties = choice("menu", "ties", ["first", "split"])
        self.divisor = choice("menu", "divisor", ["real", "padded", "window", "fixed"])
        self.fixed = Control("number", "at", 4, least=1, most=LARGEST)
        self.p = choice("scale", "p", EXPONENTS)
        self.layout = choice("menu", "layout", ["NCHW", "NHWC"], on_change=self._state_layout)
        self._x_shape: Shape = ()
        self.opener = Control("toggle", "More", False)
        self.spec = spec

    @property
    def spec(self) -> PoolSpec:
        settings = {name: getattr(self, name).value for name in SAME_AS_FIELD}
        divisor = self.fixed if self.divisor.value == "fixed" else self.divisor
        settings["divisor"] = divisor.value
        if self.adaptive.value:
            settings["output_size"] = [bins or None for bins in self._values("output_size")]
            settings["ceil_mode"] = False
            return PoolSpec(**settings)
        for name in ("pool_size", "stride", "dilation"):
            settings[name] = self._values(name)
        if self.padding_rule.value == "numbers":
            top, bottom, left, right = self._values("padding")
            settings["padding"] = (top, bottom), (left, right)
        else:
            settings["padding"] = self.padding_rule.value
        return PoolSpec(**settings)

    @spec.setter
    def spec(self, spec: PoolSpec) -> None:
        self._set_sizes(check_spec(spec))
        self.adaptive.value = spec.output_size is not None
        self.padding_rule.value = spec.padding if isinstance(spec.padding, str) else "numbers"
        if isinstance(spec.divisor, str):
            self.divisor.value = spec.divisor
        else:
            self.divisor.value = "fixed"
            self.fixed.value = spec.divisor
        for name in SAME_AS_FIELD:
            getattr(self, name).offer(getattr(spec, name))
        self._layout_is_stated = is_stated(spec.layout)
        self.follow(self._x_shape)

    def follow(self, x_shape: Shape) -> None:
        """Read a photo as a photo, unless the spec or the menu has stated a layout."""
        self._x_shape = x_shape
        if not self._layout_is_stated:
            self.layout.value = with_layout_for(PoolSpec(), x_shape).layout

    def bars(self, *beside: Control, hidden: Sequence[Control] = ()) -> list[list[Control]]:
        """The rows of controls. The widget's own go `beside` these, or are `hidden` under More."""
        self._label_and_enable()
        if not self.opener.value:
            self._show_what_disables_a_slider()
        groups = self._groups()
        main = [control for name in self.shown for control in groups.pop(name, ())]
        if "more" not in self.shown:
            return [[*main, *beside]]
        rest = [control for group in groups.values() for control in group]
        under_more = [*rest, *hidden] if self.opener.value else []
        return [[*main, *beside, self.opener], under_more]

    def _values(self, name: str) -> list[int]:
        """One for each part of a size. The first slider sets them all, unless they are apart."""
        sliders = self.sizes[name]
        if self.apart.value:
            return [one.value for one in sliders]
        return [sliders[0].value for _ in sliders]

    def _set_sizes(self, spec: PoolSpec) -> None:
        rows, cols = NO_PADDING if isinstance(spec.padding, str) else spec.padding
        sizes = {name: getattr(spec, name) or (2, 2) for name in SIZES}
        sizes["padding"] = (*rows, *cols)
        self.apart.value = any(len(set(values)) > 1 for values in sizes.values())
        for name, values in sizes.items():
            for one, value in zip(self.sizes[name], values, strict=True):
                one.least = 0 if value is None else SIZES[name].least  # 0 bins: as many as x has
                one.offer(value or 0)

    def _show_what_disables_a_slider(self) -> None:
        """That control then stays in view."""
        if self.adaptive.value and {"pool_size", "stride", "padding"} & set(self.shown):
            cause = "output_size"
        elif self.padding_rule.value != "numbers" and "padding" in self.shown:
            cause = "named_padding"
        else:
            return
        if cause not in self.shown:
            self.shown.append(cause)

    def _label_and_enable(self) -> None:
        """Name each slider's part, and disable whatever has no effect on the present pooling."""
        adaptive = self.adaptive.value
        mode = self.mode.value
        in_use = {
            "pool_size": not adaptive,
            "stride": not adaptive,
            "padding": not adaptive and self.padding_rule.value == "numbers",
            "dilation": not adaptive,
            "output_size": adaptive,
        }
        for name, size in SIZES.items():
            for one, part in zip(self.sizes[name], size.parts, strict=True):
                one.label = f"{size.label} {part}" if self.apart.value else size.label
                one.enabled = in_use[name]
        self.padding_rule.enabled = self.ceil_mode.enabled = not adaptive
        self.border.enabled = self.ties.enabled = mode == "max"
        self.divisor.enabled = self.fixed.enabled = mode == "avg"
        self.p.enabled = mode == "pnorm"

    def _groups(self) -> dict[str, list[Control]]:
        """The controls of each of GROUPS, in that order."""
        groups = {name: [getattr(self, name)] for name in (*SAME_AS_FIELD, "apart", "divisor")}
        for name, sliders in self.sizes.items():
            groups[name] = list(sliders) if self.apart.value else sliders[:1]
        groups["output_size"].insert(0, self.adaptive)
        groups["named_padding"] = [self.padding_rule]
        if self.divisor.value == "fixed":
            groups["divisor"].append(self.fixed)
        return {name: groups[name] for name in GROUPS}

    def _state_layout(self) -> None:
        self._layout_is_stated = True

    def _match_stride(self) -> None:
        for pool, stride in zip(self.sizes["pool_size"], self.sizes["stride"], strict=True):
            stride.offer(pool.value)

    def _start_together(self) -> None:
        """Splitting rows from columns should not change the pooling by itself."""
        if not self.apart.value:
            return
        for first, *others in self.sizes.values():
            for other in others:
                other.least = min(other.least, first.least)
                other.offer(first.value)
