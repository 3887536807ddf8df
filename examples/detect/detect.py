"""Finds everyday objects in a picture with DETR, and draws their boxes on it."""

import argparse
import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from optimum.exporters.onnx import main_export
from PIL import Image, ImageDraw, ImageOps

import sylvite

MODEL = "facebook/detr-resnet-50"
HEIGHT, WIDTH = 480, 640  # What the model sees.
CAMERA = "rgb,fit=letterbox,mean=0.485,0.456,0.406,deviation=0.229,0.224,0.225"


def export(folder: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as drafts:
        main_export(MODEL, Path(drafts, "export"), task="object-detection", do_validation=False)
        Path(drafts, "export").rename(folder)


def to_picture(box: np.ndarray, picture: Image.Image) -> np.ndarray:
    """Undoes the letterbox. `box` is a centre and a size, in shares of what the model sees."""
    seen, size = np.array([WIDTH, HEIGHT]), np.array(picture.size)
    covered = np.maximum(np.floor(size * (seen / size).min() + 0.5), 1)
    corners = (box[:2] + box[2:] * [[-0.5], [0.5]]) * seen - (seen - covered) // 2
    return (corners * size / covered).clip(0, size).ravel()


def detect(
    folder: Path, picture: Image.Image, threads: int
) -> Iterator[tuple[str, float, np.ndarray]]:
    """Yields the name, the score and the corners of each object."""
    model = sylvite.compile(
        folder / "model.onnx",
        threads=threads,
        shapes={"pixel_values": [1, 3, HEIGHT, WIDTH]},
        cameras={"pixel_values": CAMERA},
    )
    logits, boxes = model.run(["logits", "pred_boxes"], {"pixel_values": np.asarray(picture)})
    names = json.loads((folder / "config.json").read_text())["id2label"]
    for row, box in zip(logits[0], boxes[0], strict=True):
        label = row[:-1].argmax()  # The last class stands for nothing.
        score = np.exp(row[label] - np.logaddexp.reduce(row))
        if score > 0.8:
            yield names[str(label)], score, to_picture(box, picture)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path)
    parser.add_argument("output", type=Path, help="the picture to write, with the boxes")
    parser.add_argument("--folder", type=Path, default=Path.home() / ".cache/sylvite/detr")
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    try:
        picture = ImageOps.exif_transpose(Image.open(args.picture)).convert("RGB")
    except OSError as error:
        sys.exit(f"error: cannot read {args.picture} as a picture: {error}")
    if not args.folder.exists():
        export(args.folder)
    pen = ImageDraw.Draw(marked := picture.copy())
    for name, score, corners in detect(args.folder, picture, args.threads):
        print(f"{name}: {score:.2f} at {corners.round().astype(int).tolist()}")
        pen.rectangle(corners.tolist(), outline="red", width=3)
        pen.text((corners[:2] + 5).tolist(), name, fill="red", font_size=picture.height / 20)
    try:
        marked.save(args.output)
    except (OSError, ValueError) as error:
        sys.exit(f"error: cannot write {args.output}: {error}")


if __name__ == "__main__":
    main()
