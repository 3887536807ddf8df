"""Reductions, and the normalisations that are made of them."""

import numpy as np

from tests.random_models.recipes.shapes import i64
from tests.random_models.recipes.table import recipe


@recipe("ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMin ReduceProd ReduceSumSquare")
@recipe("ReduceMax ReduceMean ReduceSum", 3)
def reduce(g, op):
    x = g.tensor(op)
    axes = g.choice([None, i64([])]) if g.chance(0.2) else g.axes(g[x].ndim)
    g.node(op, x, axes=axes, keepdims=g.flag(), noop_with_empty_axes=g.flag())


@recipe("ArgMax ArgMin")
def arg_reduce(g, op):
    x = g.tensor(op, 1, empty=False)
    g.node(op, x, axis=g.maybe(g.axis(x), 0.8), keepdims=g.flag(), select_last_index=g.flag())


@recipe("CumProd CumSum")
def accumulate(g, op):
    x = g.tensor(op, 1)
    axis = np.array(g.axis(x), g.choice([np.int32, np.int64]))
    g.node(op, x, axis=axis, exclusive=g.flag(), reverse=g.flag())


@recipe("Hardmax LogSoftmax LpNormalization")
@recipe("Softmax", 4)
def along_axis(g, op):
    x = g.tensor(op, 1)
    g.node(op, x, axis=g.maybe(g.axis(x), 0.8 if g[x].ndim > 1 else 1), p=g.choice([None, 1, 2]))


@recipe("LayerNormalization RMSNormalization", 2)
def layer_norm(g, op):
    x = g.tensor(op, 1, empty=False)
    axis = g.choice([None, g.axis(x)])
    shape = g[x].shape[-1 if axis is None else axis :]
    inputs = [x, g.weights(shape, g[x].dtype)]
    outputs = 1
    if op == "LayerNormalization":
        inputs.append(g.maybe(g.weights(shape, g[x].dtype)))
        outputs = [True, g.chance(0.2), g.chance(0.2)]
    g.node(op, *inputs, outputs=outputs, axis=axis, epsilon=g.maybe(0.1))


@recipe("BatchNormalization", 2)
def batch_norm(g, op, x=None):
    x = x or g.tensor(op, 2, empty=False)
    shape, dtype = g[x].shape[1:2], g[x].dtype
    variance = g.parameter((g.numbers.random(shape) + 0.1).astype(dtype))
    return g.node(
        op, x, *(g.weights(shape, dtype) for _ in range(3)), variance, epsilon=g.maybe(0.1)
    )


@recipe("GroupNormalization InstanceNormalization")
def group_norm(g, op):
    x = g.tensor(op, 3, empty=False)
    channels = g[x].shape[1]
    groups = g.choice([n for n in range(1, channels + 1) if channels % n == 0])
    count = groups if op == "GroupNormalization" and g.opset < 21 else channels
    scale, bias = (g.weights([count], g[x].dtype) for _ in range(2))
    g.node(op, x, scale, bias, num_groups=groups, epsilon=g.maybe(0.1))


@recipe("MeanVarianceNormalization")
def mean_variance(g, op):
    x = g.new(g.numbers.normal(size=g.ints(4, 3, 5)).astype(np.float32))
    g.node(op, x, axes=g.maybe(sorted(g.sample(range(4), g.randint(2, 4)))))


@recipe("LRN")
def local_response(g, op):
    settings = {name: g.maybe(0.5 + g.random()) for name in ("alpha", "beta", "bias")}
    g.node(op, g.tensor(op, 4, 4, empty=False), size=g.choice([1, 3, 5]), **settings)


@recipe("NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss")
def loss(g, op):
    x = g.tensor(op, 2, empty=False)
    batch, classes, *rest = g[x].shape
    labels = g.new(g.numbers.integers(0, classes, [batch, *rest]))
    weights = g.maybe(g.parameter((g.numbers.random([classes]) + 0.1).astype(g[x].dtype)))
    reduction = g.choice([None, "none", "sum", "mean"])
    g.node(op, x, labels, weights, reduction=reduction, ignore_index=g.maybe(g.randint(-1, 2)))
