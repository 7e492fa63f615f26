import numpy as np
import pytest

from lesson_lib.experiments.resnet_results import parameters_of
from lesson_lib.experiments.stored_results import FILE, POOLINGS, compute_results, read_results
from lesson_lib.files.images import BUNDLED


def assert_close(stored, computed):
    """They are stored with 16 bits."""
    np.testing.assert_allclose(stored, computed, rtol=0, atol=2e-3 * np.abs(computed).max())


def test_the_file_is_small():
    assert FILE.stat().st_size < 300_000


@pytest.mark.extra
@pytest.mark.parametrize("mode", POOLINGS)
@pytest.mark.parametrize("photo", BUNDLED)
def test_the_network_gives_the_stored_results(trained_resnet, photo, mode):
    stored, stored_gradient = read_results(photo, mode)
    answer, gradient = compute_results(trained_resnet, photo, mode)
    for name in "middle", "last", "means", "class_map":
        assert_close(getattr(stored, name), getattr(answer, name))
    for name in "maps", "pooled", "middle", "last", "means":
        assert_close(getattr(stored_gradient, name), getattr(gradient, name))
    assert np.array_equal(stored_gradient.maps[0] != 0, gradient.maps[0] != 0)
    assert (stored.groups, stored.classes) == (answer.groups, answer.classes)
    predictions = [*stored.listed, stored.followed], [*answer.listed, answer.followed]
    for old, new in zip(*predictions, strict=True):
        assert old[:2] == new[:2] and old.probability == pytest.approx(new.probability, abs=1e-5)


def test_the_parameters_add_up_to_those_of_pytorchs_resnet18(trained_resnet):
    answer, _ = read_results("chelsea", "max")
    blocks = sum(group.parameters for group in answer.groups)
    head = trained_resnet.head.size + trained_resnet.bias.size
    assert parameters_of(trained_resnet.stem) + blocks + head == 11_689_512
