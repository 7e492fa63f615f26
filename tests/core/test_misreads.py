"""Input that would pool without an error, and give something that nobody meant."""

import copy
import pickle
from dataclasses import replace

import numpy as np
import pytest

from lesson_lib import PoolSpec, pool1d, pool2d, trace, unpool
from lesson_lib.conventions import from_framework
from lesson_lib.core.spec import with_layout_for
from lesson_lib.formulations.im2col import col2im, im2col
from lesson_lib.formulations.properties import PropertyPool

MASKED = np.ma.array([[1, 3, 100, 100]], mask=[[0, 0, 1, 1]])
MEAN = PoolSpec("avg", output_size=1)
PHOTO = np.ones((20, 30, 3))
NO_LAYOUT = 'no layout was stated. Use layout="NHWC"'
COPIES = {
    "copy": copy.deepcopy,
    "pickle": lambda spec: pickle.loads(pickle.dumps(spec)),
    "dict": lambda spec: PoolSpec.from_dict(spec.to_dict()),
    "replace": lambda spec: replace(spec, ties="split"),
    "properties": lambda spec: PropertyPool(PropertyPool(spec).export()).spec,
}


@pytest.mark.parametrize("shape", [(20, 30, 3), (20, 30, 4), (1, 20, 30, 3), (64, 28, 28, 1)])
def test_a_photo_is_refused_when_no_layout_was_stated(make_layer, shape):
    photo = np.ones(shape, np.uint8)
    for call in (
        lambda: make_layer(MEAN).forward(photo),
        lambda: pool2d(photo, MEAN),
        lambda: im2col(photo, MEAN),
        lambda: col2im([[1]], shape, MEAN),
        lambda: unpool(photo, photo, shape),
        lambda: MEAN.output_shape(shape),
    ):
        with pytest.raises(ValueError, match=NO_LAYOUT):
            call()


def test_signals_with_their_channels_last_need_a_layout_too():
    with pytest.raises(ValueError, match=NO_LAYOUT):
        pool1d(PHOTO, PoolSpec())
    assert pool1d(PHOTO, PoolSpec(layout="NHWC")).shape == (20, 15, 3)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("layout", "shape"), [("NCHW", (20, 15, 1)), ("NHWC", (10, 15, 3))])
def test_a_stated_layout_is_believed(make_layer, layout, shape):
    spec = PoolSpec(layout=layout)
    assert pool2d(PHOTO, spec).shape == make_layer(spec).forward(PHOTO).shape == shape
    assert with_layout_for(spec, PHOTO.shape) is spec


@pytest.mark.parametrize("copied", COPIES.values(), ids=COPIES)
def test_a_copy_of_a_spec_states_a_layout_only_if_the_spec_did(copied):
    assert pool2d(PHOTO, copied(PoolSpec(layout="NCHW"))).shape == (20, 15, 1)
    with pytest.raises(ValueError, match=NO_LAYOUT):
        pool2d(PHOTO, copied(PoolSpec()))


def test_a_frameworks_spec_states_that_frameworks_layout():
    spec = from_framework("pytorch", "MaxPool2d", kernel_size=2)
    assert pool2d(PHOTO, spec).shape == (20, 15, 1)


@pytest.mark.parametrize("shape", [(512, 4, 4), (8, 512, 3, 3), (20, 30, 5), (20, 3)])
def test_other_arrays_need_no_layout(shape):
    assert pool2d(np.ones(shape), PoolSpec()).shape == (*shape[:-2], shape[-2] // 2, shape[-1] // 2)
    assert with_layout_for(PoolSpec(), shape).layout == "NCHW"


@pytest.mark.parametrize("pool", [pool1d, pool2d, trace])
@pytest.mark.parametrize("x", [MASKED, list(MASKED)], ids=["array", "list of rows"])
def test_masked_cells_are_refused(pool, x):
    with pytest.raises(ValueError, match=r"masked cells.*filled"):
        pool(x, MEAN)


def test_a_mask_that_hides_nothing_is_harmless():
    assert pool2d(np.ma.array([[1, 3]], mask=False), MEAN).tolist() == [[2]]
