import re

import numpy as np
import pytest

from lesson_lib import PoolSpec, pool2d
from lesson_lib.experiments.stack import conv, receptive_fields
from lesson_lib.views.text import without_bold
from lesson_lib.widgets.tour.digit import digit
from tests.claims.lesson import Lesson, choose, move, shown
from tests.widgets.driving import scene

lesson = Lesson("00_start")
FIGURE = re.compile(r"^(explore|compare)\w*\(", re.MULTILINE)


def words_in(cell):
    if cell.cell_type != "markdown":
        return 0
    return sum(any(map(str.isalnum, word)) for word in cell.source.split())


def parts(view):
    return view._app.drawn.parts


def test_at_most_120_words_stand_before_each_figure():
    counts = [0]
    for cell in lesson.cells:
        counts[-1] += words_in(cell)
        if cell.cell_type == "code" and FIGURE.search(cell.source):
            counts.append(0)
    assert len(counts) > 10 and max(counts[:-1]) <= 120


def test_the_tour_does_not_grow():
    assert sum(map(words_in, lesson.cells)) <= 1063


@pytest.mark.parametrize(
    ("code", "labels"),
    [
        ("panels=[], play=True", []),
        ("explore_filter()", [""]),
        ("explore_channels()", []),
        ("compare_receptive_fields()", []),
        ("explore_output_size(x)", ["window", "stride", "padding"]),
        ("peak =", []),
        ("compare_noise()", []),
        ("compare_heads()", []),
        ('panels=["backward"]', []),
        ("explore_digit()", []),
        ("explore_stages()", ["photo", "", ""]),
        ("compare_gradients()", []),
    ],
)
def test_a_figure_has_only_the_controls_that_its_text_uses(code, labels):
    app = lesson.run(code)._app
    assert [control.label for bar in app.bars() for control in bar] == labels
    assert not app.drawn.problem and app.drawn.resume_after is None


def test_the_pooled_map_still_shows_the_horizontal_edges():
    view = lesson.run("explore_filter()")
    choose(view, "horizontal edges")
    assert shown(view, "filter") == [[-1, -1, -1], [0, 0, 0], [1, 1, 1]]
    x, y = (parts(view)[name].image[..., -1] for name in "xy")
    assert np.array_equal(y, pool2d(x, PoolSpec("max", 2))) and y.max() == 255


def test_a_stack_shrinks_and_keeps_its_depth():
    stacks = parts(lesson.run("explore_channels()")).values()
    for part, side in zip(stacks, (56, 28, 14), strict=True):
        hues = np.unique(part.image[part.image[..., 3] == 255], axis=0)
        assert len(hues) == 4 and part.footer == ["4 channels", f"each {side}×{side}"]


def test_the_receptive_fields_are_those_of_real_layers():
    view = lesson.run("compare_receptive_fields()")
    frames = {mark.part: mark for mark in view._app.drawn.marks}
    for poolings in 1, 2, 3:
        side = receptive_fields([PoolSpec("max", 2)] * poolings + [conv(3)], 32)[-1].size
        frame = frames[f"photo {poolings}"]
        assert frame.bottom - frame.top + 1 == side and min(frame.top, frame.left) >= 0
        assert parts(view)[frame.part].title == f"sees {side}×{side} pixels"


def test_a_stride_of_1_keeps_the_size_until_the_padding_goes():
    view = lesson.run("explore_output_size(x)")
    assert view.y.shape == (2, 2)
    move(view, "stride", 1)
    assert view.y.shape == (4, 4) and lesson.says("the output is as large as the input")
    assert without_bold(scene(view)["caption"]).endswith("⌊(4 + 2×1 − 3) / 1⌋ + 1 = 4")
    move(view, "padding", 0)
    assert view.y.shape == (2, 2) and lesson.says("it is 2×2 again")


def test_max_keeps_one_strong_cell_and_an_average_makes_it_weak():
    view = lesson.run("peak =")
    largest, mean = (pool2d(view.x, spec)[0].tolist() for spec in view.specs)
    assert (largest, mean) == ([9, 5], [3, 4])


def test_max_moves_noise_up_and_an_average_cancels_part_of_it():
    [columns] = lesson.run("compare_noise()")._app.drawn.rows
    assert {column.title: list(column.footer) for column in columns} == {
        "noise": ["mean 0.0", "spread 1.0"],
        "max pooled": ["mean 1.0", "spread 0.7"],
        "average pooled": ["mean 0.0", "spread 0.5"],
    }


def test_each_line_of_a_head_is_one_parameter():
    [columns] = lesson.run("compare_heads()")._app.drawn.rows
    for column, count in zip(columns, (54, 6), strict=True):
        lines = [one for one in column.parts[0].strokes if one.thickness and not one.dashes]
        assert len(lines) == count and column.footer[0] == f"{count} parameters"


def test_the_digit_slides_and_its_map_changes_only_when_a_line_leaves_its_windows():
    drawn = lesson.run("explore_digit()")._app.drawn
    ink = {name: np.reshape(part.levels, part.shape) for name, part in drawn.parts.items()}
    for shift, step in enumerate(drawn.steps()):
        for change in step.changes:
            ink[change.part][change.row, change.col] = change.level
        assert np.array_equal(ink["x"], np.roll(digit(0), shift, axis=1))
        assert np.array_equal(ink["y"], pool2d(ink["x"], PoolSpec("max", 3)))
    effects = [without_bold(step.lines[0]).partition("map ")[2] for step in drawn.steps()]
    assert effects == ["", "stays the same.", "changes.", "moves by 1 cell."]


def test_the_networks_answers():
    view = lesson.run("explore_stages()")
    assert "95% Egyptian cat" in repr(view) and "stored" in repr(view)
    choose(view, "average")
    assert "47% Egyptian cat" in repr(view) and lesson.says("falls from 95% to 47%")
    choose(view, "max")
    for photo, wrong in ("bricks", "solar dish"), ("handwriting", "sundial"):
        choose(view, photo)
        assert wrong in view._app.drawn.caption
    before = scene(view)["caption"]
    choose(view, "backward")
    assert view._app.drawn.rows[0].backward and scene(view)["caption"] != before


def test_the_network_has_no_class_for_bricks_or_handwriting(trained_resnet):
    assert not re.search(r"brick|writing|\btext\b", " ".join(trained_resnet.names).lower())


def test_each_stage_gives_its_shape_and_its_receptive_field():
    stem = [conv(7, 2, 3), PoolSpec("max", 3, 2, 1)]
    first_group = [conv(3)] * 4 + [conv(3, 2, 1)] + [conv(3)] * 3
    sizes = [field.size for field in receptive_fields(stem + first_group, 224)]
    second_group = ([conv(3, 2, 1)] + [conv(3)] * 3) * 2
    last = receptive_fields(stem + first_group + second_group, 224)[-1]
    stages = parts(lesson.run("explore_stages()"))
    assert [stages[name].footer[:2] for name in ("maps", "pooled", "middle", "last")] == [
        ["64×112×112", f"sees {sizes[0]}×{sizes[0]}"],
        ["64×56×56", f"sees {sizes[1]}×{sizes[1]}"],
        ["128×28×28", f"sees {sizes[-1]}×{sizes[-1]}"],
        ["512×7×7", f"sees {last.size}×{last.size}"],
    ]


def test_under_an_average_every_cell_of_the_gradient_has_a_colour():
    view = lesson.run("explore_stages()")
    choose(view, "backward")
    assert (parts(view)["maps"].image[:112, :, 3] > 0).mean() < 0.25
    choose(view, "average")
    assert (parts(view)["maps"].image[:112, :, 3] > 0).all()


def test_the_dots_can_be_counted():
    close_ups = parts(lesson.run("compare_gradients()"))
    for name, count in ("max", 31), ("average", 144):
        assert np.count_nonzero(close_ups[name].dots) == count
        assert close_ups[name].footer[0].startswith(f"{count} of 144")
