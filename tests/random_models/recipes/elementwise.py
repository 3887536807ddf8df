import numpy as np
from onnx import TensorProto, defs

from tests.random_models.builder import FLOATS, INTEGERS, find_schema
from tests.random_models.model import onnx_type
from tests.random_models.recipes.table import recipe

NUMBERS = [*FLOATS, *INTEGERS, np.bool_]


@recipe(
    """Abs Acos Acosh Asin Asinh Atan Atanh BitwiseNot Ceil Celu Cos Cosh Elu Erf Exp Floor Gelu
    HardSigmoid HardSwish Identity IsInf IsNaN LeakyRelu Log Mish Neg Not Reciprocal Relu Round Selu
    Shrink Sigmoid Sign Sin Sinh Softplus Softsign Sqrt Swish Tan Tanh ThresholdedRelu"""
)
def unary(g, op):
    settings = {
        name: g.maybe(g.choice([0.25, 1.0, 1.5]))
        for name, attribute in find_schema(op, g.opset).attributes.items()
        if attribute.type == defs.OpSchema.AttrType.FLOAT
    }
    g.node(
        op,
        g.tensor(op),
        approximate=g.maybe("tanh"),
        detect_negative=g.flag(),
        detect_positive=g.flag(),
        **settings,
    )


@recipe("And BitwiseAnd BitwiseOr BitwiseXor Equal Greater GreaterOrEqual Less LessOrEqual Or Xor")
@recipe("StringConcat")
@recipe("Add Mul Sub", 6)
def binary(g, op):
    x = g.tensor(op)
    g.node(op, *g.sample([x, g.partner(x)], 2))


@recipe("Div Mod", 2)
def divide(g, op):
    x = g.tensor(op)
    if g[x].dtype.kind == "f":
        g.node(op, x, g.partner(x), fmod=1)
        return
    # The oracle traps on these two.
    divisor = g.array(g.broadcastable(g[x].shape), g[x].dtype, plain=True)
    divisor[(divisor == 0) | (divisor == -1)] = 3
    g.node(op, x, g.parameter(divisor), fmod=g.flag())


@recipe("Max Mean Min Sum")
def variadic(g, op):
    x = g.tensor(op)
    others = g.randint(0, 3)
    g.node(op, x, *(g.partner(x) if g.opset > 7 else x for _ in range(others)))


@recipe("Pow", 2)
def power(g, op):
    x = g.tensor(op)
    if g[x].dtype.kind == "f" and g.chance(0.4):
        g.node(op, x, g.partner(x))
        return
    dtype = g.choice([g[x].dtype, g.choice(g.types(op, 1))])
    exponents = [0, 1, 2, 3] + [0.5, -1, -0.5] * (g[x].dtype.kind == np.dtype(dtype).kind == "f")
    g.node(op, x, g.parameter(np.array(g.choice(exponents), dtype)))


@recipe("BitShift")
def shift(g, op):
    x = g.tensor(op)
    amounts = g.numbers.integers(0, 8 * g[x].itemsize, g.broadcastable(g[x].shape))
    g.node(op, x, g.new(np.array(amounts, g[x].dtype)), direction=g.choice(["LEFT", "RIGHT"]))


@recipe("PRelu")
def prelu(g, op):
    x = g.tensor(op)
    g.node(op, x, g.weights(g.broadcastable(g[x].shape), g[x].dtype))


@recipe("Clip", 2)
def clip(g, op):
    x = g.tensor(op)
    least, most = (g.maybe(g.array([], g[x].dtype, plain=True), 0.7) for _ in range(2))
    g.node(op, x, min=least, max=most)


@recipe("Where", 3)
def where(g, op):
    x = g.tensor(g.types(op, 1))
    g.node(op, g.partner(x, np.bool_), *g.sample([x, g.partner(x)], 2))


@recipe("Cast", 6)
def cast(g, op):
    x = g.tensor(NUMBERS)
    if g.chance(0.9):
        g.node(op, x, to=onnx_type(g.dtype(NUMBERS)))
        return
    types = [TensorProto.BFLOAT16, TensorProto.FLOAT8E4M3FN, TensorProto.FLOAT8E5M2]
    with g.step():
        narrow = g.node(op, x, to=g.choice(types))
        g.node(op, narrow, to=TensorProto.FLOAT)


@recipe("CastLike")
def cast_like(g, op):
    g.node(op, g.tensor(NUMBERS), g.tensor(NUMBERS))


@recipe("BitCast")
def bit_cast(g, op):
    x = g.tensor(INTEGERS)
    g.node(op, x, to=onnx_type(g.choice([t for t in INTEGERS if t().itemsize == g[x].itemsize])))


@recipe("Dropout")
def dropout(g, op):
    g.node(op, g.tensor(op), outputs=[True, g.opset >= 12], ratio=g.maybe(np.float32(0.25)))
