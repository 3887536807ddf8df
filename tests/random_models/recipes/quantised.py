import numpy as np

from tests.random_models.recipes.images import filters, image
from tests.random_models.recipes.table import recipe

BYTES = [np.uint8, np.int8]


def codes(g, shape, dtype):
    limits = np.iinfo(dtype)
    return np.array(g.numbers.integers(limits.min, limits.max + 1, shape), dtype)


def weight_codes(g, shape, dtype):
    """Of seven bits: on AVX2 the oracle's sums of pairs saturate with more."""
    return g.parameter(codes(g, shape, dtype) // 2)


def scaling(g, dtype, shape=(), scale=0.02):
    """A scale and a zero point."""
    scales = np.array(g.numbers.uniform(0.5, 2, shape) * scale, np.float32)
    zero = np.array(codes(g, shape, dtype) // g.choice([2, 2, 127]), dtype)
    return g.parameter(scales), g.parameter(zero)


@recipe("DequantizeLinear QuantizeLinear", 2)
def convert(g, op):
    x = g.tensor([np.float32] if op == "QuantizeLinear" else BYTES)
    wide = [np.int16, np.uint16] * (g.opset >= 21)
    dtype = g.choice(BYTES + wide) if op == "QuantizeLinear" else g[x].dtype
    axis = g.maybe(g.axis(x)) if g[x].ndim > 0 and g.opset >= 13 else None
    shape, block = [] if axis is None else [g[x].shape[axis]], None
    if axis is not None and g.opset >= 21 and g.chance(0.4):
        shape, block = list(g[x].shape), g.randint(2, 4)
        shape[axis] = -(-shape[axis] // block)
    scale, zero = scaling(g, dtype, shape)
    g.node(op, x, scale, g.maybe(zero, 0.8), axis=axis, block_size=block)


@recipe("DynamicQuantizeLinear")
def dynamic(g, op):
    g.node(op, g.tensor(op, empty=False), outputs=3)


@recipe("MatMulInteger QLinearMatMul", 2)
def matmul(g, op):
    x = g.tensor(BYTES, 2, empty=False)
    dtype, columns = g.choice(BYTES), g.choice([1, 3, 16, 35])
    weights = weight_codes(g, [g[x].shape[-1], columns], dtype)
    left, right = scaling(g, g[x].dtype), scaling(g, dtype, g.choice([[], [columns]]))
    if op == "MatMulInteger":
        g.node(op, x, weights, g.maybe(left[1]), g.maybe(right[1]))
    else:
        g.node(op, x, *left, weights, *right, *scaling(g, g[x].dtype, scale=0.1))


@recipe("ConvInteger QLinearConv", 2)
def conv(g, op):
    x = image(g, BYTES)
    dtype = g.choice(BYTES)
    shape, settings = filters(g, x)
    weights = weight_codes(g, shape, dtype)
    left, right = scaling(g, g[x].dtype), scaling(g, dtype)
    if op == "ConvInteger":
        g.node(op, x, weights, g.maybe(left[1]), g.maybe(right[1]), **settings)
    else:
        bias = g.maybe(g.weights(shape[:1], np.int32, 100))
        result = scaling(g, g[x].dtype, scale=0.1)
        g.node(op, x, *left, weights, *right, *result, bias, **settings)
