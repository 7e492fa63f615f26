"""An app's controls as pieces of an address: gradient=true&call_in=keras

A control is in the address unless it is named here, so a new one cannot be forgotten.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import chain
from urllib.parse import quote

from lesson_lib.core.fields import word
from lesson_lib.site.figures import by_key
from lesson_lib.widgets.shared.address import FIELDS, read_number, write_number
from lesson_lib.widgets.shared.app import App
from lesson_lib.widgets.shared.controls import Control

# The controls whose values follow from the pooling, from x, or from the key that names the photo.
SAID_ELSEWHERE = re.compile(
    r"""
      max_or_average | (window|stride|padding|dilation|bins)(_(rows|columns|top|bottom|left|right))?
    | adaptive | pad_by | divisor | at | ceil_mode | border | ties | p | rows_columns
    | size_of_x | photo
    """,
    re.VERBOSE,
)
SHORTER_KEYS = {
    "show_the_gradient": "gradient",
    "forward_or_backward": "gradient",
    "enlarge_the_result": "enlarge",
}
ON_ANY_TAB = ("gradient", "enlarge", "shift", "layout")  # a tab that lacks one takes no notice
LONGEST_TEXT = 1000  # a longer paste stays out of a link, which still has what was read from it


def write_controls(app: App) -> list[str]:
    pieces = []
    for key, control in controls_in_address(app).items():
        if control.value is None or (control.kind == "menu" and not control.enabled):
            continue
        text = _text(control)
        if text != _blank(key, control) and len(text) <= LONGEST_TEXT:
            pieces.append(f"{key}={quote(text, safe='(),')}")
    return pieces


def set_controls(app: App, given: Mapping[str, str]) -> None:
    """Set them in the app's own order, since a paste, for one, changes a later control."""
    done = set()
    while rest := [item for item in controls_in_address(app).items() if item[0] not in done]:
        key, control = rest[0]
        done.add(key)
        text = given.get(key, _blank(key, control))
        if text is not None and (control.enabled or control.kind != "menu"):
            _set(app, control, _value(key, control, text))
    for key in given:
        word("key", key, sorted({*FIELDS, *ON_ANY_TAB, *done}))  # it refuses any other key


def controls_in_address(app: App) -> dict[str, Control]:
    keyed = {}
    for name, control in by_key(every_control(app)).items():
        key = "_".join(re.findall("[a-z0-9]+", name.lower()))
        has_a_value = control.kind not in ("button", "photo", "label")
        if has_a_value and not SAID_ELSEWHERE.fullmatch(key):
            keyed[SHORTER_KEYS.get(key, key)] = control
    return keyed


def every_control(app: App) -> list[Control]:
    """Also those behind More, and those that only a click on the picture can set."""
    closed = [one for one in chain(*app.bars()) if one.kind == "toggle" and not one.value]
    for toggle in closed:
        toggle.value = True
    controls = [*chain(*app.bars()), *app.unseen()]
    for toggle in closed:
        toggle.value = False
    app.bars()  # an app may label its controls here
    return controls


def _blank(key: str, control: Control) -> str | None:
    """The text that an address leaves out, if the control has one."""
    if key == "gradient":  # without it, numbers show their gradient and the network does not
        return None
    if control.kind == "menu":
        return _option_text(next(iter(control.options)), control)
    return {"check": "false", "toggle": "false", "text": ""}.get(control.kind)


def _text(control: Control) -> str:
    for words, value in control.options.items():
        if value == control.value:
            return _option_text(words, control)
    if control.kind in ("check", "toggle"):
        return "true" if control.value else "false"
    return control.value if control.kind == "text" else write_number(control.value)


def _option_text(words: str, control: Control) -> str:
    value = control.options[words]
    return str(value if isinstance(value, bool) else words).lower()


def _value(key: str, control: Control, text: str) -> object:
    if control.kind == "text":
        return text
    if control.options:
        values = {_option_text(words, control): value for words, value in control.options.items()}
        return values[word(key, text.lower(), list(values))]
    if control.kind in ("check", "toggle"):
        return word(key, text.lower(), ["true", "false"]) == "true"
    number = read_number(text)
    if not control.least <= number <= control.most:
        raise ValueError(f"{key} is {text[:40]}. Use {control.least} to {control.most}.")
    if isinstance(control.value, float):
        return number
    if not number.is_integer():
        raise ValueError(f"{key} is {text[:40]}. Use a whole number.")
    return int(number)


def _set(app: App, control: Control, value: object) -> None:
    if value != control.value:
        with suppress(ValueError):  # a paste that cannot be read stays in its box, as it was typed
            app.change(control, value)
