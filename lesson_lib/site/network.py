"""Put a smaller copy of the trained network on the site, with its credit and its licence."""

import shutil
from pathlib import Path

from lesson_lib.experiments import small_copy
from lesson_lib.experiments.pretrained import NAMES, WEIGHTS, Unavailable, read_resnet
from lesson_lib.files.bundled import ASSETS
from lesson_lib.files.safe_write import CommandError

CREDIT = f"""ResNet-18, trained by Ross Wightman, Hugo Touvron and Hervé Jégou (2021).
The weights are from {WEIGHTS}.
The class names are from {NAMES}.
Both are under the Apache License 2.0: see Apache-2.0.txt.
This copy is changed: batch norms are folded in, and weights are rounded to 16 or 8 bits.
"""


def write_network(runtime: Path, weights: Path | None) -> None:
    """The files come from the folder `weights`, or else from the hub if it can be reached."""
    try:
        pieces = small_copy.pack(read_resnet(weights))
    except Unavailable as reason:
        if weights:
            raise CommandError(reason) from None
        print(str(reason).partition("\n")[0])
        print("So this site has only the first layer. Build again online, or with --weights DIR.")
        return
    folder = runtime / small_copy.FOLDER
    folder.mkdir()
    for number, piece in enumerate(pieces):
        (folder / f"{number}.bin").write_bytes(piece)
    (folder / "README.txt").write_text(CREDIT, encoding="utf-8")
    shutil.copyfile(ASSETS / "Apache-2.0.txt", folder / "Apache-2.0.txt")
