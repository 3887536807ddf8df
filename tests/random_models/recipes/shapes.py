"""Operators that make tensors, or only move elements."""

import itertools

import numpy as np

from tests.random_models.builder import FLOATS, INTEGERS
from tests.random_models.model import onnx_type
from tests.random_models.recipes.table import recipe

INT64 = np.iinfo(np.int64)


def i64(values):
    return np.array(values, np.int64)


def partition(g, total, parts):
    cuts = [0, *sorted(g.ints(parts - 1, 0, total)), total]
    return i64([b - a for a, b in itertools.pairwise(cuts)])


@recipe("Constant")
def constant(g, op):
    forms = {"value": g.tensor_attribute(g.shape(), g.dtype([*FLOATS, *INTEGERS]))}
    if g.opset >= 12:
        forms |= {"value_int": 3, "value_float": 1.5, "value_ints": [2, 0], "value_floats": [-1.0]}
    g.node(op, **dict([g.choice([*forms.items()])]))


@recipe("ConstantOfShape")
def constant_of_shape(g, op):
    shape = g.node("Shape", g.tensor("Shape"))
    value = g.maybe(g.tensor_attribute([1], g.dtype([*FLOATS, *INTEGERS, np.bool_])), 0.8)
    g.node(op, shape if g.chance(0.5) else g.parameter(i64(g.shape())), value=value)


@recipe("EyeLike")
def eye_like(g, op):
    g.node(op, g.tensor(op, 2, 2), k=g.maybe(g.randint(-4, 4)), dtype=g.maybe(onnx_type(np.int32)))


@recipe("Range")
def count(g, op):
    dtype = g.choice(g.types(op))
    numbers = [*g.ints(2, -9, 9), g.choice([1, 1, 2, 3, -1, -2])]
    g.node(op, *(g.parameter(np.array(number, dtype)) for number in numbers))


@recipe("Shape Size", 2)
def measure(g, op):
    g.node(op, g.tensor(op), start=g.maybe(g.randint(-5, 5)), end=g.maybe(g.randint(-5, 5)))


@recipe("Reshape", 6)
def reshape(g, op):
    x = g.tensor(op)
    shape, left = [], g[x].size
    for _ in range(g.randint(0, 3)):
        shape.append(g.choice([n for n in range(1, 65) if left % n == 0]))
        left //= shape[-1]
    shape += [left] * (left != 1)
    g.shuffle(shape)
    allowzero = g.flag()
    if shape and g[x].size and g.chance(0.5):
        shape[g.randrange(len(shape))] = -1
    elif not g[x].size and g.chance(0.5):
        shape[shape.index(0)] = -1  # Beside a 0 it would be ambiguous.
    if not allowzero or g.opset < 14:
        shape = [0 if g[x].shape[i : i + 1] == (n,) else n for i, n in enumerate(shape)]
    g.node(op, x, shape=i64(shape), allowzero=allowzero)


@recipe("Flatten")
def flatten(g, op):
    x = g.tensor(op, 1)
    g.node(op, x, axis=g.choice([None, g.axis(x), g[x].ndim]))


@recipe("Squeeze", 2)
def squeeze(g, op):
    x = g.tensor(op, 1)
    ones = [g.signed(i, g[x].ndim) for i, n in enumerate(g[x].shape) if n == 1]
    axes = i64(g.sample(ones, g.randint(1, len(ones)))) if ones else None
    g.node(op, x, axes=g.maybe(axes, 0.7))


@recipe("Unsqueeze", 3)
def unsqueeze(g, op):
    x = g.tensor(op, 0, 4)
    added = g.randint(1, 2)
    rank = g[x].ndim + added
    g.node(op, x, axes=i64([g.signed(axis, rank) for axis in g.sample(range(rank), added)]))


@recipe("Transpose", 6)
def transpose(g, op):
    x = g.tensor(op)
    g.node(op, x, perm=g.maybe(g.sample(range(g[x].ndim), g[x].ndim), 0.85))


@recipe("Expand", 2)
def expand(g, op):
    x = g.tensor(op, 0, 4)
    shape = [g.extent() if n == 1 else g.choice([1, n]) for n in [1, *g[x].shape]]
    g.node(op, x, shape=i64(shape[g.randint(0, len(shape)) :]))


@recipe("Tile")
def tile(g, op):
    x = g.tensor(op)
    g.node(op, x, repeats=i64(g.ints(g[x].ndim, 0 if g.empty else 1, 3)))


@recipe("Concat", 5)
def concat(g, op):
    x = g.tensor(op, 1)
    axis = g.axis(x)
    parts = [x]
    for _ in range(g.randint(0, 3)):
        shape = list(g[x].shape)
        shape[axis] = g.choice([shape[axis], g.extent()])
        parts.append(g.shaped(shape, g[x].dtype))
    g.shuffle(parts)
    g.node(op, *parts, axis=axis)


@recipe("Split", 3)
def split(g, op):
    x = g.tensor(op, 1)
    axis, parts = g.axis(x), g.randint(1, 4)
    sizes = g.maybe(partition(g, g[x].shape[axis], parts))
    count = parts if sizes is None else None
    g.node(op, x, outputs=[True] * parts, axis=axis, split=sizes, num_outputs=count)


@recipe("Slice", 6)
def take_slice(g, op):
    x = g.tensor(op, 1)
    axes = g.maybe(g.axes(g[x].ndim), 0.8)
    starts, ends, steps = [], [], []
    for extent in g[x].shape if axes is None else [g[x].shape[axis] for axis in axes]:
        steps.append(g.choice([1, 1, 1, 2, 3, -1, -2]) if g.opset >= 10 else 1)
        low, high = sorted(g.ints(2, 0, extent))
        low = g.choice([low, low, 0, low - extent, -extent - 2, INT64.min])
        high = g.choice([high + 1, high + 1, high, high - extent, INT64.max, 2**31 - 1])
        starts.append(low if steps[-1] > 0 else high)
        ends.append(high if steps[-1] > 0 else low)
    steps = None if set(steps) == {1} and g.chance(0.5) else i64(steps)
    g.node(op, x, starts=i64(starts), ends=i64(ends), axes=axes, steps=steps)


@recipe("Pad", 4)
def pad(g, op):
    x = g.tensor(op, 1)
    mode = g.choice([None, "constant", "edge", "reflect"] + ["wrap"] * (g.opset >= 19))
    axes = g.maybe(g.axes(g[x].ndim)) if g.opset >= 18 else None
    extents = g[x].shape if axes is None else [g[x].shape[axis] for axis in axes]
    if mode in (None, "constant"):
        pads = [g.choice([0, 0, 1, 2, -(n // 3)]) for n in extents * 2]
    else:
        pads = [g.randint(0, max(0, min(n - 1, 3))) for n in extents * 2]
    value = g.maybe(g.array([], g[x].dtype))
    g.node(op, x, pads=i64(pads), mode=mode, axes=axes, value=value, constant_value=value)


@recipe("CenterCropPad")
def center_crop_pad(g, op):
    x = g.tensor(op, 1, empty=False)
    axes = g.maybe(g.axes(g[x].ndim))
    g.node(op, x, shape=i64(g.ints(g[x].ndim if axes is None else len(axes), 1, 7)), axes=axes)


@recipe("DepthToSpace SpaceToDepth")
def move_blocks(g, op):
    size = g.randint(1, 3)
    shape = np.array(g.ints(4, 1, 3))
    shape *= [1, size * size, 1, 1] if op == "DepthToSpace" else [1, 1, size, size]
    x = g.shaped(shape.tolist(), g.dtype(g.types(op)))
    g.node(op, x, blocksize=size, mode=g.choice([None, "DCR", "CRD"]))


@recipe("Trilu")
def trilu(g, op):
    g.node(op, g.tensor(op, 2), k=g.maybe(i64(g.randint(-5, 5))), upper=g.flag())


@recipe("ReverseSequence")
def reverse_sequence(g, op):
    x = g.tensor(op, 2, empty=False)
    batch = g.randint(0, 1)
    lengths = i64(g.ints(g[x].shape[batch], 1, g[x].shape[1 - batch]))
    g.node(op, x, g.new(lengths), batch_axis=batch, time_axis=1 - batch)
