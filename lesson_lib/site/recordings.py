"""Recorded replies and their images as small files, for web/recording.js.

Each file is named by its content. Many hosts compress nothing, so the files are compressed here.
"""

import base64
import gzip
import json
from io import BytesIO
from pathlib import Path

from PIL import Image

from lesson_lib.site.figures import Message
from lesson_lib.site.runtime import digest

FILE_CHARACTERS = 120_000  # of replies in one file, which is about 10 kB once compressed
EXACT_BYTES = 12_000  # a larger picture with no transparency is a photo, and is stored with loss
PHOTO_QUALITY = 90


def store_opening(opening: Message, folder: Path) -> Message:
    """Write a picture's images and replies, and return its opening with the name of its `file`."""
    if opening["kind"] == "still":
        return opening | {"file": _store(_with_images_apart(opening, folder), folder)}
    if opening["kind"] == "app":
        file = _store_recording(opening["recording"], folder)
        return {"kind": "app", "scene": opening["recording"]["replies"][0]["scene"], "file": file}
    return opening


def image_name(data_url: str) -> str:
    return f"{digest(data_url.encode())}.webp"


def to_webp(png: bytes) -> bytes:
    image = Image.open(BytesIO(png))
    exact = BytesIO()
    image.save(exact, "WEBP", lossless=True, method=1)
    if image.has_transparency_data or exact.tell() <= EXACT_BYTES:
        return exact.getvalue()
    photo = BytesIO()
    image.save(photo, "WEBP", quality=PHOTO_QUALITY)
    return photo.getvalue()


def _with_images_apart(reply: Message, folder: Path) -> Message:
    names = {}
    for part, data_url in reply["images"].items():
        names[part] = image_name(data_url)
        file = folder / names[part]
        if not file.exists():
            file.write_bytes(to_webp(base64.b64decode(data_url.partition(",")[2])))
    return reply | {"images": names}


def _store_recording(recording: Message, folder: Path) -> str:
    """The first file has the answers and the nearest replies, and says where the others are."""
    replies = [_with_images_apart(reply, folder) for reply in recording["replies"]]
    first, *later = _batches(replies)
    files = {}
    for batch in later:
        files[_store(batch, folder)] = len(batch)
    return _store(recording | {"replies": first, "files": list(files.items())}, folder)


def _batches(replies: list[Message]) -> list[list[Message]]:
    batches: list[list[Message]] = [[]]
    characters = 0
    for reply in replies:
        if characters >= FILE_CHARACTERS:
            batches.append([])
            characters = 0
        batches[-1].append(reply)
        characters += len(reply["scene"]) + len(reply["details"])
    return batches


def _store(data: object, folder: Path) -> str:
    """A host may unpack a file that ends in .gz, or may not, so the name does not tell it."""
    text = json.dumps(data, separators=(",", ":"), ensure_ascii=False).encode()
    name = f"{digest(text)}.bin"
    (folder / name).write_bytes(gzip.compress(text, mtime=0))
    return name
