"""The figures of the tour. Each makes one point, on an input of its own."""

from lesson_lib.widgets.tour.digit import explore_digit
from lesson_lib.widgets.tour.feature_maps import explore_channels, explore_filter
from lesson_lib.widgets.tour.heads import compare_heads
from lesson_lib.widgets.tour.noise import compare_noise
from lesson_lib.widgets.tour.output_size import explore_output_size
from lesson_lib.widgets.tour.receptive_field import compare_receptive_fields
from lesson_lib.widgets.tour.whole_network import compare_gradients, explore_stages

__all__ = [
    "compare_gradients",
    "compare_heads",
    "compare_noise",
    "compare_receptive_fields",
    "explore_channels",
    "explore_digit",
    "explore_filter",
    "explore_output_size",
    "explore_stages",
]
