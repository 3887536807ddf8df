"""The operators that ONNX has withdrawn, and ONNX Runtime still runs."""

import numpy as np

from tests.random_models.builder import WITHDRAWN
from tests.random_models.recipes import images
from tests.random_models.recipes.shapes import i64
from tests.random_models.recipes.table import recipe


@recipe(WITHDRAWN, 0.2)
def withdrawn(g, op):
    x = images.image(g, [np.float32], 4, 4)
    channels, height, width = g[x].shape[1:]
    if op == "Crop":
        left, top = g.randrange(width), g.randrange(height)
        right, bottom = g.randrange(width - left), g.randrange(height - top)
        g.node(op, x, border=[left, top, right, bottom], scale=g.maybe([1, 1]))
    elif op == "DynamicSlice":
        g.node(op, x, *(g.parameter(i64([n])) for n in [*g.ints(2, -3, 5), g.randrange(4)]))
    elif op == "ImageScaler":
        g.node(op, x, scale=0.5, bias=[g.random() for _ in range(channels)])
    elif op == "Scale":
        g.node(op, x, scale=-1.5)
    else:
        g.node(op, x, alpha=0.5, beta=1.5)
