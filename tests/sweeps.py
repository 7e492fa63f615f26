"""Keep a long list of cases quick in the usual runs."""

import pytest


def thinned(cases, step):
    """The cases for `parametrize`. Every `step`-th runs always, and the others are `long`."""
    marked = []
    for number, case in enumerate(cases):
        values = case if isinstance(case, tuple) else (case,)
        marks = [pytest.mark.long] if number % step else []
        marked.append(pytest.param(*values, marks=marks))
    return marked
