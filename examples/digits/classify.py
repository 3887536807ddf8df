"""Classifies a drawing with the digits model, from Python."""

from pathlib import Path

import numpy as np

import sylvite

DRAWING = [
    "  ####+ ",
    "  +++#+ ",
    "     #  ",
    "  ++##+ ",
    "  ####+ ",
    "   #+   ",
    "  +#    ",
    "  #+    ",
]

model = sylvite.compile(Path(__file__).with_name("model.onnx"))
image = np.array([[" +#".index(ink) / 2 for ink in row] for row in DRAWING], np.float32)
(probabilities,) = model.run(None, {"image": image.reshape(1, 1, 8, 8)})
print(f"The drawing is a {probabilities.argmax()}.")
