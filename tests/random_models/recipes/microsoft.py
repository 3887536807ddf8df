"""ONNX Runtime's own operators."""

import numpy as np

from tests.random_models.recipes import images
from tests.random_models.recipes.quantised import BYTES, codes, scaling, weight_codes
from tests.random_models.recipes.table import recipe

F32 = np.float32


def microsoft(operators):
    return recipe(" ".join(f"com.microsoft.{op}" for op in operators.split()), 0.4)


@microsoft("BiasGelu FastGelu Gelu QuickGelu")
def gelu(g, op):
    x = g.tensor([F32], 1, empty=False)
    has_bias = "Bias" in op or ("Fast" in op and g.chance(0.5))
    bias = g.weights(g[x].shape[-1:], F32) if has_bias else None
    g.node(op, x, bias, alpha=g.maybe(1.0) if "Quick" in op else None)


@microsoft("SkipLayerNormalization SkipSimplifiedLayerNormalization")
def skip_norm(g, op):
    x = g.tensor([F32], 2, 3, empty=False)
    scale, *rest = (g.weights(g[x].shape[-1:], F32) for _ in range(3))
    rest = [g.maybe(each) for each in rest[: 1 if "Simplified" in op else 2]]
    outputs = [True, False, False, g.chance(0.5)]
    g.node(op, x, g.shaped(g[x].shape, F32), scale, *rest, outputs=outputs, epsilon=1e-3)


@microsoft("EmbedLayerNormalization")
def embed(g, op):
    shape, width = g.ints(2, 1, 5), g.randint(2, 20)
    words, segments = (g.new(np.int32(g.numbers.integers(0, 5, shape))) for _ in range(2))
    tables = [g.weights([5, width], F32) for _ in range(3)]
    mask = g.new(np.int32(np.arange(shape[1]) < g.numbers.integers(1, 6, [shape[0], 1])))
    scale, bias = (g.weights([width], F32) for _ in range(2))
    g.node(op, words, segments, *tables, scale, bias, mask, outputs=2, epsilon=1e-3)


@microsoft("FusedConv")
def fused_conv(g, op):
    x = images.image(g, [F32])
    shape, settings = images.filters(g, x)
    curves = [("Relu", None), ("Tanh", None), ("LeakyRelu", [0.5]), ("HardSigmoid", [0.25, 0.5])]
    name, numbers = g.choice([*curves, ("Clip", [-1.0, 2.0])])
    weights, bias = g.weights(shape, F32), g.maybe(g.weights(shape[:1], F32))
    g.node(op, x, weights, bias, activation=name, activation_params=numbers, **settings)


@microsoft("FusedGemm FusedMatMul")
def fused_product(g, op):
    a = g.tensor([F32], 2, 2 if "Gemm" in op else 4, empty=False)
    trans_a, trans_b = g.flag(), g.flag()
    b = g.weights(
        [g[a].shape[-2 if trans_a else -1], g.randint(1, 9)][:: -1 if trans_b else 1], F32
    )
    activation = g.choice(["Relu", "Tanh"]) if "Gemm" in op else None
    g.node(op, a, b, transA=trans_a, transB=trans_b, alpha=g.maybe(0.5), activation=activation)


@microsoft("Attention MultiHeadAttention")
def attention(g, op):
    batch, heads, length, size = g.ints(4, 1, 4)
    width = heads * size
    x = g.shaped([batch, length, width], F32)
    if "Multi" in op:
        operands = [g.shaped(g[x].shape, F32) for _ in range(2)]
    else:
        operands = [g.weights([width, 3 * width], F32, 0.3)]
    mask = g.maybe(g.new(np.int32(g.ints(batch, 1, length))))
    bias = g.weights([3 * width], F32)
    g.node(
        op, x, *operands, bias, mask, num_heads=heads, unidirectional=g.flag(), scale=g.maybe(0.5)
    )


@microsoft("GroupQueryAttention")
def group_query(g, op):
    batch, heads, shared, length = g.ints(4, 1, 3)
    query = g.shaped([batch, length, heads * shared * 8], F32)
    key, value = (g.shaped([batch, length, heads * 8], F32) for _ in range(2))
    lengths = g.new(np.full([batch], length - 1, np.int32)), g.parameter(np.int32(length))
    settings = {"num_heads": heads * shared, "kv_num_heads": heads, "softcap": g.maybe(2.0)}
    norms = [None] * 7 + [g.weights([8], F32) for _ in "qk"] if g.chance(0.3) else []
    g.node(op, query, key, value, None, None, *lengths, *norms, outputs=3, **settings)


@microsoft("RotaryEmbedding")
def rotary(g, op):
    batch, heads, length, half = g.ints(4, 1, 4)
    x = g.shaped([batch, heads, length, 2 * half], F32)
    positions = g.new(g.numbers.integers(0, 4, g.choice([[1], [batch, length]])))
    g.node(op, x, positions, *(g.weights([8, half], F32) for _ in "cs"), interleaved=g.flag())


@microsoft("MatMulNBits")
def few_bits(g, op):
    x = g.tensor([F32], 2, 3, empty=False)
    depth, columns = g[x].shape[-1], g.randint(1, 9)
    blocks = -(-depth // 16)
    weights = g.constant(codes(g, [columns, blocks, 8], np.uint8))
    zeros = g.maybe(g.constant(codes(g, [columns, -(-blocks // 2)], np.uint8)))
    scales = g.constant(g.array([columns, blocks], F32, plain=True))
    g.node(op, x, weights, scales, zeros, K=depth, N=columns, block_size=16, bits=4)


@microsoft("DynamicQuantizeMatMul MatMulIntegerToFloat QGemm")
def quantised_product(g, op):
    x = g.tensor([F32 if "Dynamic" in op else np.uint8], 2, 2, empty=False)
    dtype, columns = g.choice(BYTES), g.randint(1, 20)
    weights = weight_codes(g, [g[x].shape[1], columns], dtype)
    left, right = scaling(g, np.uint8), scaling(g, dtype, g.choice([[], [columns]]))
    bias = g.maybe(g.weights([columns], np.int32 if "QGemm" in op else F32))
    if "Dynamic" in op:
        g.node(op, x, weights, *right, bias)
    elif "QGemm" in op:
        g.node(op, x, *left, weights, *right, bias, alpha=g.maybe(0.5))
    else:
        g.node(op, x, weights, left[0], right[0], left[1], right[1], bias)


@microsoft("DequantizeLinear QuantizeLinear")
def convert(g, op):
    x = g.tensor(BYTES if "De" in op else [F32])
    g.node(op, x, *scaling(g, g[x].dtype if "De" in op else g.choice(BYTES)))


@microsoft(
    """QLinearAdd QLinearAveragePool QLinearConcat QLinearGlobalAveragePool QLinearLeakyRelu
    QLinearMul QLinearSigmoid QLinearSoftmax QLinearWhere"""
)
def quantised(g, op):
    x = images.image(g, BYTES)
    dtype, name = g[x].dtype, op.rpartition("QLinear")[2]
    first, second, result = (x, *scaling(g, dtype)), scaling(g, dtype), scaling(g, dtype)
    if name in ("Add", "Mul"):
        g.node(op, *first, g.partner(x), *second, *result)
    elif name == "Where":
        g.node(op, g.partner(x, np.bool_), *first, g.partner(x), *second, *result)
    elif name == "Concat":
        g.node(op, *result, *first, g.shaped(g[x].shape, dtype), *second, axis=g.axis(x))
    elif name == "Softmax":
        result = g.constant(F32(1 / 256)), g.constant(dtype.type(np.iinfo(dtype).min))
        g.node(op, *first, *result, axis=g.axis(x), opset=g.choice([11, 13]))
    elif name == "AveragePool":
        window = images.window(g, g[x].shape[2:], dilates=False)
        rounds_up = None if "auto_pad" in window else g.flag()
        g.node(op, *first, *result, **window, ceil_mode=rounds_up, count_include_pad=g.flag())
    else:
        g.node(op, *first, *result)


@microsoft("QAttention")
def quantised_attention(g, op):
    batch, heads, length, size = g.ints(4, 1, 4)
    width, dtype = heads * size, g.choice(BYTES)
    x = g.shaped([batch, length, width], np.uint8)
    weights, bias = weight_codes(g, [width, 3 * width], dtype), g.weights([3 * width], F32)
    left, right = scaling(g, np.uint8), scaling(g, dtype, g.choice([[], [3 * width]]), 0.003)
    mask = g.maybe(g.new(np.int32(g.ints(batch, 1, length))))
    operands = x, weights, bias, left[0], right[0], mask, left[1], right[1]
    g.node(op, *operands, num_heads=heads, unidirectional=g.flag())


@microsoft("QEmbedLayerNormalization")
def quantised_embed(g, op):
    shape, width = g.ints(2, 1, 5), g.randint(2, 20)
    words, segments = (g.new(np.int32(g.numbers.integers(0, 5, shape))) for _ in range(2))
    tables = [g.constant(codes(g, each, np.uint8)) for each in [[5, width]] * 3 + [[width]] * 2]
    scales, zeros = zip(*(scaling(g, np.uint8) for _ in tables), strict=True)
    mask = g.new(np.int32(np.arange(shape[1]) < g.numbers.integers(1, 6, [shape[0], 1])))
    g.node(op, words, segments, *tables, mask, *scales, *zeros, outputs=2, epsilon=1e-3)


@microsoft("DynamicQuantizeLSTM")
def quantised_lstm(g, op):
    """One step of one sequence: a state on a rounding step would send the next one astray."""
    hidden, features, directions = g.randint(1, 9), g.randint(1, 9), g.randint(1, 2)
    x = g.shaped([1, 1, features], F32)
    shapes = [directions, features, 4 * hidden], [directions, hidden, 4 * hidden]
    weights = [g.constant(codes(g, shape, np.int8) // 2) for shape in shapes]
    each = g.choice([[directions], [directions, 4 * hidden]])
    scalings = [(scaling(g, np.int8, each)[0], g.constant(np.zeros(each, np.int8))) for _ in "wr"]
    bias = g.maybe(g.weights([directions, 8 * hidden], F32))
    states = [g.maybe(g.weights([directions, 1, hidden], F32)) for _ in "hc"]
    direction = "bidirectional" if directions == 2 else g.choice(["forward", "reverse"])
    operands = x, *weights, bias, None, *states, None, *scalings[0], *scalings[1]
    g.node(op, *operands, outputs=3, hidden_size=hidden, direction=direction)


@microsoft("GatherBlockQuantized")
def gather_blocks(g, op):
    rows, blocks, bits = g.randint(1, 9), g.randint(1, 4), g.choice([2, 4, 8])
    table = g.constant(codes(g, [rows, blocks * 2 * bits], np.uint8))
    indices = g.new(g.numbers.integers(-rows, rows, g.shape(0, 2)))
    scales = g.constant(g.array([rows, blocks], F32, plain=True))
    zeros = g.maybe(g.constant(codes(g, [rows, -(-blocks * bits // 8)], np.uint8)))
    g.node(op, table, indices, scales, zeros, bits=bits, block_size=16)


@microsoft("NhwcMaxPool QLinearConv")
def channels_last(g, op):
    x = images.image(g, [np.uint8], 4, 4)
    last = g.node("Transpose", x, perm=[0, 2, 3, 1])
    if "Pool" in op:
        g.node(op, last, **images.window(g, g[x].shape[2:], dilates=False))
        return
    shape, settings = images.filters(g, x)
    weights = weight_codes(g, shape, np.int8), *scaling(g, np.int8)
    result = scaling(g, np.uint8, scale=0.1)
    g.node(op, last, *scaling(g, np.uint8), *weights, *result, channels_last=1, **settings)


@recipe("SimplifiedLayerNormalization", 0.4)
def simplified_norm(g, op):
    x = g.tensor([F32], 1, empty=False)
    axis = g.axis(x)
    g.node(op, x, g.weights(g[x].shape[axis:], F32), axis=axis, epsilon=g.maybe(0.1))
