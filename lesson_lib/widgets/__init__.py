"""Things to play with in a notebook. Each is one call, and the last line of its cell."""

from lesson_lib.widgets.comparison import compare_specs
from lesson_lib.widgets.coverage import explore_coverage
from lesson_lib.widgets.dispatch import explore_dispatch
from lesson_lib.widgets.explorer import explore
from lesson_lib.widgets.formulations import explore_formulations
from lesson_lib.widgets.im2col import explore_im2col
from lesson_lib.widgets.loops import explore_loops
from lesson_lib.widgets.model import explore_model
from lesson_lib.widgets.networks import explore_networks
from lesson_lib.widgets.photo import explore_photo
from lesson_lib.widgets.progress import progress_bar
from lesson_lib.widgets.properties import explore_properties
from lesson_lib.widgets.resnet import explore_resnet
from lesson_lib.widgets.shift import explore_shift
from lesson_lib.widgets.speed import explore_speed
from lesson_lib.widgets.stack import explore_stack
from lesson_lib.widgets.systems import compare_systems

__all__ = [
    "compare_specs",
    "compare_systems",
    "explore",
    "explore_coverage",
    "explore_dispatch",
    "explore_formulations",
    "explore_im2col",
    "explore_loops",
    "explore_model",
    "explore_networks",
    "explore_photo",
    "explore_properties",
    "explore_resnet",
    "explore_shift",
    "explore_speed",
    "explore_stack",
    "progress_bar",
]
