import numpy as np
import pytest

from lesson_lib.views import show_table


@pytest.mark.parametrize("kind", [float, np.float16, np.float32, np.float64])
def test_a_table_rounds_every_kind_of_float(kind):
    assert repr(show_table(["third"], [[kind(1 / 3)]])).split() == ["third", "0.333"]
