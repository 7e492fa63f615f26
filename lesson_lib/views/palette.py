"""The one palette. Its hues stay distinct under colour blindness, and each can carry white text.

A cell is a hue at some opacity over the page, so one palette serves light and dark themes.
"""

BLUE = "#07b"
ORANGE = "#c60"
GREEN = "#086"
PURPLE = "#b48"

VALUE = BLUE
GRADIENT = GREEN
NEGATIVE = PURPLE
FOCUS = ORANGE
COUNT = "#e90"
NEUTRAL = "#789"
INK = "#223"
PLAIN = ""  # the hue of a cell that belongs to no window

WINDOWS = (BLUE, ORANGE, GREEN, PURPLE)
SERIES = (VALUE, FOCUS, GRADIENT, NEGATIVE, NEUTRAL, COUNT)
STRONGEST = 0.6  # the opacity of the largest shaded cell; text stays legible on it in both themes
PALE = 0.17  # the opacity of a window's other cells


def window_hue(row: int, col: int) -> str:
    """The hue of the window that gives y[row, col]. Windows that touch never share one."""
    return WINDOWS[(2 * row + col) % len(WINDOWS)]


def rgb(hue: str) -> tuple[int, ...]:
    """Red, green and blue, from 0 to 255.

    >>> rgb("#07b")
    (0, 119, 187)
    """
    return tuple(int(digit * 2, 16) for digit in hue[1:])
