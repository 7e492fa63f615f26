"""ResNet-18 from stored results: all its stages on one line, and its gradients close up."""

from lesson_lib.experiments import resnet
from lesson_lib.experiments.resnet_results import CLEAREST_MAP, few
from lesson_lib.experiments.stored_results import POOLINGS, first_maps, read_results
from lesson_lib.files.images import load_image
from lesson_lib.views.scene import Scene
from lesson_lib.views.text import bold
from lesson_lib.widgets.resnet import close_up, line
from lesson_lib.widgets.shared.app import App
from lesson_lib.widgets.shared.controls import choice
from lesson_lib.widgets.shared.spec_controls import TWO_MODES
from lesson_lib.widgets.shared.widget import Widget, widget_for


def stages_scene(photo: str, mode: str, backward: bool) -> Scene:
    answer, gradient = read_results(photo, mode)
    maps = few(first_maps(photo), CLEAREST_MAP)
    stem = line.Stem(resnet.crop(load_image(photo)), maps, POOLINGS[mode])
    shown = gradient if backward else None
    caption = line.backward_caption(answer) if backward else line.forward_caption(answer)
    return Scene(
        [line.stages(stem, answer, shown)],
        caption=caption,
        notes=[line.STRIDES, line.SEES, line.STORED],
        gap=line.GAP,
    )


def gradients_scene() -> Scene:
    plane = first_maps("chelsea")[CLEAREST_MAP]
    block = close_up.block_around(close_up.EYE, plane.shape)
    parts = [close_up.whole_map("one feature map", plane)]
    parts[0].footer = [f"The frame has {close_up.CELLS}×{close_up.CELLS} cells."]
    gradients = {words: read_results("chelsea", mode)[1] for words, mode in TWO_MODES.items()}
    scale = close_up.dot_scale(gradients["max"].pooled[0])
    for words, gradient in gradients.items():
        title = f"close-up: {words} pooling"
        parts.append(close_up.dotted(words, title, plane, gradient.maps[0], block, scale))
    return Scene(
        [parts],
        caption=f"A dot is a {bold('gradient')}. With max pooling, only the winners get one.",
        notes=[f"The windows are 3×3, and they overlap. {close_up.KEY}", line.STORED],
        marks=[block._replace(part=part.name) for part in parts],
        narrow=[["map"], list(TWO_MODES)],
        gap=16,
    )


def explore_stages() -> Widget:
    """Show a photo's way through ResNet-18, forward or backward. The results are stored."""
    photo = choice("menu", "photo", line.PHOTOS)
    mode = choice("switch", "", TWO_MODES)
    backward = choice("switch", "", line.DIRECTIONS)
    return widget_for(
        App(
            lambda: [[photo, mode, backward]],
            lambda: stages_scene(photo.value, mode.value, backward.value),
        )
    )


def compare_gradients() -> Widget:
    """Show ResNet-18's stored gradients before a max pooling and before an average pooling."""
    return widget_for(App(list, gradients_scene))
