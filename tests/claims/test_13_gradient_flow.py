from lesson_lib.experiments.stack import receptive_fields
from tests.claims.lesson import Lesson, caption, move
from tests.widgets.driving import pick, scene

lesson = Lesson("13_gradient_flow")


def test_the_field_follows_the_unit_and_is_smaller_without_pooling():
    view = lesson.run("explore_stack(")

    def says():
        return caption(view, *scene(view)["start"])

    pick(view, "level 3", 0, 1)
    frames = scene(view)["marks"]
    assert frames[0][1:5] == [0, 8, 7, 15]
    assert says() == "The unit sees 8×8 pixels. Its gradient (•) reaches 1 of them."
    move(view, "network", "three averages")
    assert scene(view)["marks"] == frames
    assert says() == "The unit sees 8×8 pixels. Its gradient (•) reaches 64 of them."
    move(view, "network", "no pooling")
    assert says().startswith("The unit sees 7×7 pixels.")


def test_the_centre_of_vgg_sees_90_percent_of_the_photo_and_a_corner_30():
    lesson.run("def vgg_with")
    layers = lesson.names["vgg_with"](lesson.names["pool"])
    field = receptive_fields(layers, 224)[-1]
    for unit, share in (3, "90%"), (0, "30%"):
        start = unit * field.stride - field.padding
        inside = min(start + field.size, 224) - max(start, 0)
        assert f"{(inside / 224) ** 2:.0%}" == share and lesson.says(share)
