"""The shapes of graph that the passes rewrite. Later steps may read any value within them."""

import numpy as np

from tests.random_models.recipes import images, quantised, reductions
from tests.random_models.recipes.shapes import i64
from tests.random_models.recipes.table import recipe


def scalar(g, value):
    return g.constant(np.float32(value))


def activate(g, x):
    op = g.choice(["Relu", "Clip", "Sigmoid", "LeakyRelu", "HardSigmoid", "Identity"])
    return g.node(op, x, min=np.float32(0), max=np.float32(6))


@recipe("conv-block", 6)
def conv_block(g, _):
    x = y = images.image(g, [np.float32], 4, 4)
    for _ in range(g.randint(1, 2)):
        if g.chance(0.3):
            pads = i64([0, 0, *g.ints(2, 0, 2), 0, 0, *g.ints(2, 0, 2)])
            fill = g.maybe(np.float32(1), 0.3)
            y = g.node("Pad", y, pads=pads, value=fill, constant_value=fill)
        if g[y].size == 0:
            return
        y = images.conv(g, "Conv", y)
        if g.chance(0.5):
            y = reductions.batch_norm(g, "BatchNormalization", y)
        if g.chance(0.4):
            y = g.node(g.choice(["Add", "Mul"]), y, x if g[x].shape == g[y].shape else g.partner(y))
        y = activate(g, y)


@recipe("wide-conv", 1.5)
def wide_conv(g, _):
    """It has channels and pixels enough for Winograd's method."""
    channels, count = g.choice([16, 24, 32]), g.choice([16, 20, 32])
    x = g.shaped([1, channels, *g.ints(2, 12, 22)], np.float32)
    weights = g.weights([count, channels, 3, 3], np.float32, 1 if g.whole else 0.1)
    activate(g, g.node("Conv", x, weights, pads=g.maybe([1] * 4, 0.8)))


@recipe("large-stride", 3)
def large_stride(g, _):
    """A vector's lanes would lie more than 2^31 elements apart."""
    stride = g.randint(2**26, 2**31 - 1)
    use = g.choice(["Gather", "Slice", "MaxPool"])
    if use == "Gather":
        # Only an empty batch keeps such an input small.
        rows = g.choice([512, 2048])
        x = g.input(np.zeros([0, rows, stride // rows], g.choice([np.float32, np.uint8])))
        g.model.inputs[x][0] = "n0"
        with g.step():
            for axis in 2, 1:
                x = g.node(use, x, g.constant(i64(g.choice([0, 5, -1]))), axis=axis)
    elif use == "Slice":
        x = g.input(g.array(g.shape(1, 3), np.float32), dynamic=0.8)
        step = g.choice([stride, -stride])
        bounds = [0, 2**62] if step > 0 else [-1, -(2**62)]
        g.node(use, x, *(g.constant(i64([n])) for n in [*bounds, g.axis(x), step]))
    else:
        x = g.input(g.array([1, g.choice([1, 3, 16]), g.randint(2, 9)], np.float32), dynamic=0.8)
        g.node(use, x, kernel_shape=[2], strides=[stride])


@recipe("attention-block", 3)
def attention(g, _):
    batch, heads, size = g.randint(1, 2), g.randint(1, 3), g.choice([2, 8, 16])
    x = g.shaped([batch, g.choice([1, 5, 19, 40]), heads * size], np.float32)

    def project(order):
        y = g.node("MatMul", x, g.weights([heads * size] * 2, np.float32, 0.2))
        return g.node("Transpose", g.node("Reshape", y, shape=i64([0, 0, heads, -1])), perm=order)

    scores = g.node("MatMul", project([0, 2, 1, 3]), project([0, 2, 3, 1]))
    scores = g.node(g.choice(["Mul", "Div"]), scores, scalar(g, 2))
    if g.chance(0.5):
        scores = g.node("Add", scores, g.partner(scores))
    weights = g.node("Softmax", scores, axis=g.choice([3, 3, 2]))
    g.node("Transpose", g.node("MatMul", weights, project([0, 2, 1, 3])), perm=[0, 2, 1, 3])


@recipe("spelt-out-norm", 3)
def layer_norm(g, _):
    x = g.tensor([np.float32], 1, empty=False)
    # Reductions along different axes must not be taken for one row.
    first, second = (i64([g.choice([g[x].ndim - 1] * 3 + [g.axis(x)])]) for _ in range(2))
    centred = g.node("Sub", x, g.node("ReduceMean", x, axes=first))
    variance = g.node("ReduceMean", g.node("Pow", centred, scalar(g, 2)), axes=second)
    y = g.node("Div", centred, g.node("Sqrt", g.node("Add", variance, scalar(g, 1e-3))))
    g.node("Mul", y, g.partner(y))


@recipe("dense-gelu", 2)
def dense_gelu(g, _):
    x, width = g.tensor([np.float32], 2), g.extent()
    y = g.node("MatMul", x, g.weights([g[x].shape[-1], width], np.float32))
    y = g.node("Add", y, g.weights([width], np.float32))
    gate = g.node("Add", g.node("Erf", g.node("Div", y, scalar(g, 2**0.5))), scalar(g, 1))
    g.node("Mul", g.node("Mul", y, gate), scalar(g, 0.5))


@recipe("shape-arithmetic", 4)
def shape_arithmetic(g, _):
    x = g.tensor("Reshape", 1, empty=False)
    extent = g.node("Gather", g.node("Shape", x), g.constant(i64([g.randrange(g[x].ndim)])))
    use = g.choice(["Reshape", "Slice", "Expand"])
    if use == "Reshape":
        g.node(use, x, g.node("Concat", *g.sample([extent, g.constant(i64([-1]))], 2), axis=0))
        return
    op = g.choice(["Add", "Sub", "Mul", "Div", "Mod", "Min", "Max"])
    number = g.node(op, extent, g.constant(i64([g.choice([1, 2, 3, -2])])))
    if use == "Slice":
        g.node(use, x, *g.sample([number, g.constant(i64([g.choice([0, 1, 99])]))], 2))
    else:
        g.node(use, scalar(g, 3), g.node("Abs", number))


@recipe("qdq-block", 5)
def qdq(g, _):
    def rounded(x):
        scaling = quantised.scaling(g, g.choice(quantised.BYTES))
        return g.node("DequantizeLinear", g.node("QuantizeLinear", x, *scaling), *scaling)

    def weights(shape, axis):
        scaling = quantised.scaling(g, np.int8, g.choice([[], [shape[axis]]]), 0.003)
        codes = g.constant(quantised.codes(g, shape, np.int8))
        return g.node("DequantizeLinear", codes, scaling[0], g.maybe(scaling[1]), axis=axis)

    x = rounded(images.image(g, [np.float32], 4, 4))
    for _ in range(g.randint(1, 2)):
        if g.chance(0.7):
            shape, settings = images.filters(g, x)
            bias = g.maybe(g.weights(shape[:1], np.float32))
            x = g.node("Conv", x, weights(shape, g.choice([0, 0, 1])), bias, **settings)
        else:
            x = g.node("MatMul", x, weights([g[x].shape[-1], g.randint(1, 20)], g.randint(0, 1)))
        x = rounded(activate(g, x))


@recipe("dynamic-quantisation", 2)
def dynamic_quantisation(g, _):
    x = g.tensor([np.float32], 2, empty=False)
    codes, scale, zero = g.node("DynamicQuantizeLinear", x, outputs=3)
    weights = quantised.weight_codes(g, [g[x].shape[-1], g.choice([3, 16, 40])], np.int8)
    weight_scale, weight_zero = quantised.scaling(g, np.int8)
    sums = g.node("Cast", g.node("MatMulInteger", codes, weights, zero, weight_zero), to=1)
    g.node("Mul", sums, g.node("Mul", scale, weight_scale))
