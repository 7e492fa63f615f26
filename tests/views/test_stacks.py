import numpy as np
import pytest

from lesson_lib.views.stacks import SIDE, show_stacks


def test_stacks_share_one_scale_and_the_first_channel_is_in_front():
    maps = np.zeros((2, 4, 4))
    maps[1] = 1
    large, small = show_stacks({"x": maps, "y": maps[:, ::2, ::2]}).scene.parts.values()
    assert [large.footer, small.footer] == [["2 channels", "each 4×4"], ["2 channels", "each 2×2"]]
    assert [large.width, small.width] == [SIDE, SIDE / 2]
    front, behind = np.split(large.image[..., 3], large.depth)
    assert (front == 0).all()
    assert (behind[0] == 255).all() and (behind[:, -1] == 255).all()  # the edges that show


@pytest.mark.parametrize("shape", [(4, 4), (64, 4, 4)])
def test_another_shape_is_refused(shape):
    with pytest.raises(ValueError, match=r"Use \(C, H, W\)"):
        show_stacks({"x": np.ones(shape)})
