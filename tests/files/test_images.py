"""Pictures as phones, scanners and editors save them."""

import struct
from io import BytesIO

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import ExifTags, Image, ImageCms, ImageOps, features

from lesson_lib import LIMITS, load_image
from lesson_lib.files.bundled import ASSETS
from lesson_lib.files.images import BUNDLED

COLOURS = np.array([[[255, 0, 0], [0, 128, 255], [9, 9, 9]]], np.uint8)


def saved(image, format="PNG", **options):
    file = BytesIO()
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(
        file, format, **options
    )
    return file.getvalue()


def assert_pixels(data, expected):
    assert_array_equal(load_image(data), np.array(expected, np.uint8), strict=True)


def test_paths_and_bytes_give_the_same_writable_pixels(tmp_path):
    data, path = saved(COLOURS), tmp_path / "été 100%.JPG"  # the contents count, not the ending
    path.write_bytes(data)
    for source in (path, str(path), data, bytearray(data), memoryview(data)):
        assert_pixels(source, COLOURS)
        assert load_image(source).flags.writeable


@pytest.mark.parametrize(
    ("name", "shape"), [("brick", (512, 512)), (" Text ", (172, 448)), ("chelsea", (300, 451, 3))]
)
def test_bundled_images_load_by_name(name, shape):
    assert load_image(name).shape == shape


def test_webp_and_palettes_give_colour():
    assert_pixels(saved(COLOURS, "WEBP", lossless=True), COLOURS)
    assert_pixels(saved(Image.fromarray(COLOURS).quantize(3)), COLOURS)


def test_grey_and_one_bit_files_have_two_axes():
    assert_pixels(saved(np.array([[0, 77]], np.uint8)), [[0, 77]])
    assert_pixels(saved(np.array([[False, True]])), [[0, 255]])


def test_sixteen_bits_are_scaled():
    deep = np.array([[0, 255, 100 * 257, 65535]], np.uint16)
    assert_pixels(saved(deep), [[0, 1, 100, 255]])
    assert_pixels(saved(deep, transparency=0), [[255, 1, 100, 255]])


def test_every_kind_of_transparency_is_laid_over_white():
    assert_pixels(saved(Image.new("RGBA", (1, 1), (255, 0, 0, 51))), [[[255, 204, 204]]])
    assert_pixels(saved(Image.new("LA", (1, 1), (0, 51))), [[204]])
    assert_pixels(saved(Image.new("P", (1, 1)), transparency=0), [[[255, 255, 255]]])
    assert_pixels(saved(np.array([[3, 4]], np.uint8), transparency=3), [[255, 4]])


def test_cmyk_becomes_rgb():
    cyan = load_image(saved(Image.new("CMYK", (8, 8), (255, 0, 0, 0)), "JPEG"))
    assert_allclose(cyan[0, 0], [0, 255, 255], atol=2)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP"])
def test_a_photo_taken_sideways_is_turned_upright(format):
    sideways, exif = np.zeros((16, 32, 3), np.uint8), Image.Exif()
    sideways[:, :16], exif[ExifTags.Base.Orientation] = 255, 6  # 6: the left edge is the top
    upright = load_image(saved(sideways, format, exif=exif))
    assert upright.shape == (32, 16, 3)
    assert upright[:12].min() > 240 and upright[20:].max() < 15


@pytest.mark.parametrize("data", [b"", b"%PDF-1.7", saved(COLOURS)[:12]])
def test_other_files_get_a_plain_message(data):
    with pytest.raises(ValueError, match="not a readable image"):
        load_image(data)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP"])
def test_a_download_cut_short_is_refused(format):
    data = saved(load_image("text"), format)
    with pytest.raises(ValueError, match=r"damaged|not a readable"):
        load_image(data[: len(data) // 2])


def test_a_wrong_source_lists_what_would_work(tmp_path):
    for source in ("camra", tmp_path):
        with pytest.raises(FileNotFoundError, match="'camera', 'brick'"):
            load_image(source)
    with pytest.raises(TypeError, match="from ndarray"):
        load_image(COLOURS)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP"])
def test_the_limit_is_the_librarys_up_to_where_pillow_refuses(monkeypatch, format):
    data = saved(Image.new("RGB", (20, 10)), format)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)  # it warns above this
    monkeypatch.setattr(LIMITS, "image_pixels", 199)
    with pytest.raises(ValueError, match=r"20 x 10 image needs 200 pixels.*LIMITS\.image_pixels"):
        load_image(data)
    monkeypatch.setattr(LIMITS, "image_pixels", 200)
    assert load_image(data).shape == (10, 20, 3)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 99)  # and refuses above twice this
    with pytest.raises(ValueError, match=r"too large.*Use a smaller copy"):
        load_image(data)


@pytest.mark.parametrize("name", BUNDLED)
def test_the_archive_holds_the_pixels_of_each_bundled_file(name):
    assert_pixels(name, load_image(ASSETS / f"{name}.png"))


@pytest.mark.parametrize("format", ["GIF", "BMP", "TIFF"])
def test_other_lossless_formats_are_read(format):
    assert_pixels(saved(COLOURS, format), COLOURS)


@pytest.mark.skipif("avif" not in features.get_supported(), reason="this Pillow has no AVIF")
def test_avif_is_read():
    assert_allclose(
        load_image(saved(Image.new("RGB", (8, 8), "red"), "AVIF"))[0, 0], [255, 0, 0], atol=3
    )


def test_a_heic_photo_is_named():
    with pytest.raises(ValueError, match=r"HEIC.*Export it as a JPEG"):
        load_image(b"\0\0\0\x18ftypheic\0\0\0\0mif1heic")


@pytest.mark.parametrize("format", ["PNG", "TIFF"])
@pytest.mark.parametrize("orientation", range(10))
def test_every_orientation_is_turned_once_as_pillow_turns_it(format, orientation):
    pixels, exif = np.arange(6, dtype=np.uint8).reshape(2, 3), Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    upright = ImageOps.exif_transpose(Image.open(BytesIO(saved(pixels, exif=exif))))
    assert_pixels(saved(pixels, format, exif=exif), upright)


def test_a_mistyped_tag_does_not_hide_the_orientation():
    turned, text = (
        struct.pack("<HHIHH", 0x112, 3, 1, 6, 0),
        struct.pack("<HHI4s", 0x11A, 2, 3, b"72"),
    )
    exif = b"Exif\0\0II*\0\x08\0\0\0\x02\0" + turned + text + bytes(4)
    assert load_image(saved(COLOURS, "JPEG", exif=exif)).shape == (3, 1, 3)


def test_unreadable_exif_leaves_the_picture_as_it_is():
    assert_pixels(saved(COLOURS, exif=b"Exif\0\0not a table"), COLOURS)


def test_a_tiff_of_floats_or_wide_integers_is_refused_and_not_clipped():
    for dtype in np.float32, np.int32:
        with pytest.raises(ValueError, match="32-bit"):
            load_image(saved(np.array([[0, 70000]], dtype), "TIFF"))


def grey_tiff(bits, data, **tags):
    """One row of four pixels, uncompressed."""
    tags = {
        "ImageWidth": 4,
        "ImageLength": 1,
        "BitsPerSample": bits,
        "PhotometricInterpretation": 1,
        "StripOffsets": 8,
        "StripByteCounts": len(data),
    } | tags
    entries = [struct.pack("<HHII", ExifTags.Base[name], 4, 1, tags[name]) for name in tags]
    header = b"II*\0" + struct.pack("<I", 8 + len(data))
    return header + data + struct.pack("<H", len(entries)) + b"".join(entries) + bytes(4)


def test_a_tiff_is_scaled_by_its_own_depth():
    assert_pixels(grey_tiff(12, bytes.fromhex("000555aaafff")), [[0, 85, 170, 255]])


@pytest.mark.parametrize(("bits", "data"), [(8, "0055aaff"), (16, "00005555aaaaffff")])
def test_a_scan_in_which_zero_is_white_is_not_inverted(bits, data):
    scan = grey_tiff(bits, bytes.fromhex(data), PhotometricInterpretation=0)
    assert_pixels(scan, [[255, 170, 85, 0]])


@pytest.mark.parametrize(
    "data",
    [
        grey_tiff(8, bytes(4), NewSubfileType=1),
        grey_tiff(8, bytes(4), DNGVersion=1),
        grey_tiff(8, b"CR\2\0"),
    ],
    ids=["reduced copy", "DNG", "CR2"],
)
def test_a_raw_photo_does_not_give_its_preview(data):
    with pytest.raises(ValueError, match="raw photo"):
        load_image(data)


SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


@pytest.mark.parametrize("format", ["PNG", "TIFF"])
def test_a_colour_profile_is_applied(format):
    red_is_blue = SRGB.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    for mode in ("RGB", "RGBA", "P"):
        image = Image.fromarray(COLOURS).convert(mode, palette=Image.Palette.ADAPTIVE)
        pixels = load_image(saved(image, format, icc_profile=red_is_blue))
        assert_allclose(pixels, COLOURS[..., ::-1], atol=1)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_a_grey_profile_is_applied(dtype):
    header = SRGB[4:16] + b"GRAY" + SRGB[20:128]
    linear = (
        struct.pack(">I", 156) + header + struct.pack(">I4sII4s8x", 1, b"kTRC", 144, 12, b"curv")
    )
    light = (np.array([[0, 0.2, 1]]) * np.iinfo(dtype).max).astype(dtype)
    assert_allclose(load_image(saved(light, icc_profile=linear)), [[0, 124, 255]], atol=1)


def test_a_colour_profile_left_in_a_grey_file_is_ignored_and_a_damaged_one_is_refused():
    assert_pixels(saved(np.array([[0, 77]], np.uint8), icc_profile=SRGB), [[0, 77]])
    with pytest.raises(ValueError, match="colour profile that cannot be used"):
        load_image(saved(COLOURS, icc_profile=SRGB[:40]))
