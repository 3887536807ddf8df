"""Operators that take or give indices, and those whose shapes depend on values."""

import math

import numpy as np

from tests.random_models.recipes.shapes import i64
from tests.random_models.recipes.table import recipe


def indices(g, shape, extent):
    chosen = g.numbers.integers(-extent if g.opset >= 11 else 0, extent, shape)
    return np.array(chosen, g.choice([np.int64, np.int64, np.int32]))


def reduction(g, x):
    if g[x].dtype == object:
        return None

    later = ["max", "min"] * (g.opset >= 18)
    return g.choice([None, "none", "add", "mul", *later]) if g.opset >= 16 else None


@recipe("Gather", 4)
def gather(g, op):
    x = g.tensor(op, 1, empty=False)
    axis = g.axis(x)
    chosen = indices(g, g.shape(0, 2), g[x].shape[axis])
    g.node(op, x, g.constant(chosen) if g.chance(0.5) else g.new(chosen), axis=axis)


@recipe("GatherElements")
def gather_elements(g, op):
    x = g.tensor(op, 1, empty=False)
    axis = g.axis(x)
    shape = [g.choice([n, g.randint(1, n)]) for n in g[x].shape]
    shape[axis] = g.extent()
    g.node(op, x, g.new(indices(g, shape, g[x].shape[axis])), axis=axis)


@recipe("GatherND")
def gather_nd(g, op):
    x = g.tensor(op, 1, empty=False)
    batch = g.randrange(g[x].ndim) if g.opset >= 12 else 0
    extents = g[x].shape[batch : g.randint(batch + 1, g[x].ndim)]
    shape = [*g[x].shape[:batch], *g.shape(0, 2)]
    chosen = np.stack([indices(g, shape, extent) for extent in extents], -1)
    g.node(op, x, g.parameter(i64(chosen)), batch_dims=batch)


@recipe("Scatter ScatterElements")
def scatter_elements(g, op):
    x = g.tensor(op, 1, empty=False)
    axis = g.axis(x)
    shape = [g.choice([n, g.randint(1, n)]) for n in g[x].shape]
    chosen = g.new(indices(g, shape, g[x].shape[axis]))
    g.node(op, x, chosen, g.shaped(shape, g[x].dtype), axis=axis, reduction=reduction(g, x))


@recipe("ScatterND", 2)
def scatter_nd(g, op):
    x = g.tensor(op, 1, empty=False)
    depth = g.randint(1, g[x].ndim)
    places = math.prod(g[x].shape[:depth])
    flat = g.sample(range(places), g.randint(0 if g.empty else 1, min(places, 5)))
    chosen = np.stack(np.unravel_index(i64(flat), g[x].shape[:depth]), -1)
    updates = g.shaped([len(flat), *g[x].shape[depth:]], g[x].dtype)
    g.node(op, x, g.parameter(i64(chosen)), updates, reduction=reduction(g, x))


@recipe("TensorScatter")
def tensor_scatter(g, op):
    x = g.tensor(op, 2, empty=False)
    axis = g.randrange(1, g[x].ndim)
    shape = list(g[x].shape)
    shape[axis] = g.randint(1, shape[axis])
    starts = g.maybe(g.new(i64(g.ints(shape[0], 0, g[x].shape[axis] - shape[axis]))))
    g.node(op, x, g.shaped(shape, g[x].dtype), starts, axis=axis, mode=g.maybe("circular"))


@recipe("OneHot")
def one_hot(g, op):
    depth, shape = g.randint(1, 6), g.shape(1, 3)
    chosen = g.new(i64(indices(g, shape, depth + 2)))
    values = g.weights([2], g.choice([np.float32, np.int64]))
    axis = g.maybe(g.randint(-len(shape) - 1, len(shape)))
    g.node(op, chosen, g.parameter(i64(g.choice([depth, [depth]]))), values, axis=axis)


@recipe("Compress")
def compress(g, op):
    x = g.tensor(op, 1)
    axis = g.maybe(g.axis(x), 0.7)
    extent = g[x].size if axis is None else g[x].shape[axis]
    g.node(op, x, g.shaped([g.choice([extent, g.randint(0, extent)])], np.bool_), axis=axis)


@recipe("NonZero", 2)
def non_zero(g, op):
    g.node(op, g.tensor(op, 1))


@recipe("Unique")
def unique(g, op):
    x = g.tensor(op, 1, empty=False)
    outputs = [True, *(g.chance(0.6) for _ in range(3))]
    g.node(op, x, outputs=outputs, axis=g.maybe(g.axis(x)), sorted=g.flag())


@recipe("TopK", 2)
def top_k(g, op):
    x = g.tensor(op, 1, empty=False)
    axis = g.axis(x)
    k = g.randint(0 if g.empty else 1, g[x].shape[axis])
    g.node(op, x, outputs=2, k=k, K=i64([k]), axis=axis, largest=g.flag())


@recipe("NonMaxSuppression")
def suppress(g, op):
    batch, classes, count = g.randint(1, 2), g.randint(1, 3), g.extent()
    centred = g.flag()
    boxes = g.numbers.random([batch, count, 4], np.float32)
    g.node(
        op,
        g.new(boxes),
        g.new(g.numbers.random([batch, classes, count], np.float32)),
        max_output_boxes_per_class=g.maybe(i64([g.randint(0, 9)]), 0.9),
        iou_threshold=g.maybe(np.float32([g.random()]), 0.8),
        score_threshold=g.maybe(np.float32([g.random()])),
        center_point_box=centred,
    )
