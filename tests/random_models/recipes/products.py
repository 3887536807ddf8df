"""Matrix products, attention, recurrent layers and transforms."""

import numpy as np

from tests.random_models.recipes.shapes import i64
from tests.random_models.recipes.table import recipe


def factor(g, shape, dtype):
    return g.weights(shape, dtype) if g.chance(0.6) else g.shaped(shape, dtype)


@recipe("MatMul", 8)
def matmul(g, op):
    x = g.tensor(op, 1)
    on_left = g.chance(0.8)
    depth = g[x].shape[-1 if on_left or g[x].ndim == 1 else -2]
    matrix = [depth, g.extent()] if on_left else [g.extent(), depth]
    shape = g.choice([[depth], matrix, matrix, g.broadcastable(g[x].shape[:-2]) + matrix])
    other = factor(g, shape, g[x].dtype)
    g.node(op, *([x, other] if on_left else [other, x]))


@recipe("Gemm", 3)
def gemm(g, op):
    a = g.tensor(op, 2, 2)
    trans_a, trans_b, columns = g.flag(), g.flag(), g.extent()
    rows, depth = g[a].shape[:: -1 if trans_a else 1]
    b = factor(g, [depth, columns][:: -1 if trans_b else 1], g[a].dtype)
    c = factor(g, g.broadcastable([rows, columns]), g[a].dtype)
    alpha, beta = (g.choice([None, 1.0, 2.0, -0.5]) for _ in range(2))
    c = c if g.opset < 11 else g.maybe(c)
    g.node(op, a, b, c, transA=trans_a, transB=trans_b, alpha=alpha, beta=beta)


@recipe("Einsum", 3)
def einsum(g, op):
    x = g.tensor(op, 1, 4, empty=False)
    extents = dict(zip("abcdef", [*g[x].shape, *g.ints(6, 1, 4)], strict=False))
    terms = ["abcd"[: g[x].ndim]]
    terms += ["".join(g.choices("abcdef", k=g.randint(1, 3))) for _ in range(g.randint(0, 2))]
    labels = sorted(set("".join(terms)))
    result = "->" + "".join(g.sample(labels, g.randint(0, len(labels))))
    others = [factor(g, [extents[label] for label in term], g[x].dtype) for term in terms[1:]]
    equation = ",".join(terms) + (result if g.chance(0.8) else "")
    if equation.count("a") == 2 and "->a" in equation and g.chance(0.5):
        equation = equation.replace("a", "...")
    g.node(op, x, *others, equation=equation)


@recipe("Det")
def determinant(g, op):
    size = g.randint(1, 4)
    g.node(op, g.new(g.array([*g.shape(0, 2), size, size], np.float32)))


@recipe("Attention", 3)
def attention(g, op):
    batch, heads, shared = g.ints(3, 1, 2)
    queries, keys, size, value_size = g.ints(4, 1, 9)
    past = g.choice([0, 0, 3])
    flat = g.chance(0.5)

    def operand(count, length, width):
        shape = [batch, length, count * width] if flat else [batch, count, length, width]
        return g.shaped(shape, np.float32)

    mask = g.maybe(g.weights([queries, past + keys], np.float32))
    cache = [g.shaped([batch, heads, past, n], np.float32) for n in (size, value_size) if past]
    g.node(
        op,
        operand(heads * shared, queries, size),
        operand(heads, keys, size),
        operand(heads, keys, value_size),
        mask,
        *cache,
        outputs=3 if past else 1,
        q_num_heads=heads * shared if flat else None,
        kv_num_heads=heads if flat else None,
        is_causal=g.flag() if queries == keys else None,
        scale=g.maybe(0.5),
        softcap=g.maybe(2.0, 0.2),
    )


@recipe("RotaryEmbedding")
def rotary(g, op):
    batch, heads, length, half = g.ints(4, 1, 4)
    flat, turned = g.chance(0.5), g.randint(1, half)
    shape = [batch, length, heads * 2 * half] if flat else [batch, heads, length, 2 * half]
    positions = g.maybe(g.new(g.numbers.integers(0, 7, [batch, length])))
    tables = [
        g.weights([*([7] if positions else [batch, length]), turned], np.float32) for _ in "cs"
    ]
    g.node(
        op,
        g.shaped(shape, np.float32),
        *tables,
        positions,
        interleaved=g.flag(),
        num_heads=heads,
        rotary_embedding_dim=None if turned == half else 2 * turned,
    )


@recipe("GRU LSTM RNN", 2)
def recurrent(g, op):
    x = g.tensor([np.float32], 3, 3, empty=False)
    length, batch, width = g[x].shape
    direction = g.choice([None, "forward", "reverse", "bidirectional"])
    ways, hidden = 1 + (direction == "bidirectional"), g.randint(1, 9)
    rows = hidden * {"RNN": 1, "GRU": 3, "LSTM": 4}[op]
    inputs = [
        g.weights([ways, rows, width], np.float32, 0.3),
        g.weights([ways, rows, hidden], np.float32, 0.2),
        g.maybe(g.weights([ways, 2 * rows], np.float32)),
        g.maybe(g.new(np.int32(g.ints(batch, 1, length))), 0.3),
        g.maybe(g.shaped([ways, batch, hidden], np.float32)),
    ]
    if op == "LSTM":
        inputs.append(g.maybe(g.shaped([ways, batch, hidden], np.float32)))
        inputs.append(g.maybe(g.weights([ways, 3 * hidden], np.float32, 0.3), 0.3))
    outputs = [g.chance(0.7), True, op == "LSTM" and g.chance(0.5)]
    names = g.choices(["Tanh", "Sigmoid", "Softsign"], k=ways * {"RNN": 1, "GRU": 2, "LSTM": 3}[op])
    g.node(
        op,
        x,
        *inputs,
        outputs=outputs,
        hidden_size=hidden,
        direction=direction,
        activations=g.maybe(names, 0.3),
        clip=g.maybe(1.0, 0.2),
        input_forget=g.flag(),
        linear_before_reset=g.flag(),
    )


@recipe("DFT")
def fourier(g, op):
    shape, parts = g.ints(g.randint(2, 3), 1, 9), g.randint(1, 2)
    onesided = g.flag() if parts == 1 else None
    g.node(
        op,
        g.shaped([*shape, parts], np.float32),
        dft_length=g.maybe(i64(g.randint(1, 12)), 0.3),
        axis=i64(g.randrange(1, len(shape))),
        onesided=onesided,
        inverse=None if onesided else g.flag(),
    )


@recipe("STFT")
def short_fourier(g, op):
    frame = g.randint(2, 9)
    signal = g.shaped([g.randint(1, 2), frame + g.randint(0, 20), 1], np.float32)
    step, window = g.parameter(i64(g.randint(1, 4))), g.maybe(g.weights([frame], np.float32))
    g.node(op, signal, step, window, frame_length=i64(frame), onesided=g.flag())


@recipe("BlackmanWindow HammingWindow HannWindow", 0.3)
def window(g, op):
    g.node(op, size=i64(g.randint(2, 20)), periodic=g.flag())


@recipe("MelWeightMatrix", 0.3)
def mel(g, op):
    sizes = [g.randint(2, 8), g.choice([16, 32]), 8192]
    g.node(op, *(g.parameter(value) for value in [*i64(sizes), *np.float32([0, 4000])]))


@recipe("CausalConvWithState", 2)
def causal_convolution(g, op):
    x = g.tensor(op, 3, 3, empty=False)
    (batch, channels, _), dtype, taps = g[x].shape, g[x].dtype, g.randint(1, 4)
    bias = g.weights([channels], dtype) if g.chance(0.5) else None
    past = g.shaped([batch, channels, taps - 1], dtype) if g.chance(0.5) else None
    weights = g.weights([channels, 1, taps], dtype)
    g.node(op, x, weights, bias, past, outputs=2, activation=g.choice([None, "silu", "swish"]))


@recipe("LinearAttention", 2)
def linear_attention(g, op):
    batch, steps, heads, group, depth, width = g.ints(6, 1, 3)
    rule = g.choice(["linear", "gated", "delta", "gated_delta"])

    def packed(extent, least=-1, most=1):
        return g.new(g.numbers.uniform(least, most, [batch, steps, extent]).astype(np.float32))

    g.node(
        op,
        g.shaped([batch, steps, heads * group * depth], np.float32),
        packed(heads * depth),
        g.shaped([batch, steps, heads * width], np.float32),
        g.shaped([batch, heads, depth, width], np.float32) if g.chance(0.5) else None,
        packed(heads * g.choice([1, depth]), most=0) if "gated" in rule else None,
        packed(g.choice([1, heads]), least=0) if "delta" in rule else None,
        outputs=2,
        q_num_heads=heads * group,
        kv_num_heads=heads,
        update_rule=rule,
        scale=g.maybe(0.5),
    )
