"""The one list of where Sylvite need not give what ONNX Runtime does, each with its reason.

Such a step's results must still have the same bits however compiled.
"""

import numpy as np

# The operators of docs/operators.md that no random model has.
NO_RECIPE = {
    "Their numbers are random": """Bernoulli Multinomial RandomNormal RandomNormalLike RandomUniform
        RandomUniformLike""",
    "They are out of scope": "ImageDecoder Gradient",
    "The oracle has no kernel": "Adagrad Adam FlexAttention Momentum SwiGLU",
    "The oracle stops at opset 28": """DequantizePacked Expm1 GeGLU GroupedMatMul Log1p LogCumSumExp
        Pack Unpack""",
    "Maps do not pass between steps": "CastMap DictVectorizer ZipMap",
}

# What these do with a NaN or an infinity.
NOT_FINITE = {
    "The standard leaves it open, and Sylvite lets a NaN win": """GlobalMaxPool MaxPool MaxRoiPool
        Normalizer ScatterElements ScatterND""",
    "The oracle finds a NaN equal to a number": "Unique",
    "The standard leaves it open": """DynamicQuantizeLinear DynamicQuantizeLSTM
        DynamicQuantizeMatMul GroupQueryAttention Hardmax MultiHeadAttention""",
    "It depends on the order in which the operands are multiplied": "Einsum",
    "The oracle's activations turn a NaN into a number": "GRU LSTM RNN",
    "It depends on whether a term with no weight is added": """Attention DeformConv DFT Resize
        RoiAlign STFT Upsample""",
    "Sylvite gives the limit, where the formula divides two infinities": "Softsign",
    "In f64 the oracle spares part of a row that PyTorch makes NaN": """LogSoftmax
        SoftmaxCrossEntropyLoss""",
    "The oracle's running sum spreads it past the window": "LRN",
}


# The oracle computes these on integers by way of a float, which rounds, and saturates or worse.
THROUGH_FLOAT = "ReduceMean ReduceSumSquare Shrink"


def is_finite(array):
    return array.dtype.kind != "f" or np.isfinite(array).all()


def fits(array, dtype):
    limits = np.iinfo(dtype)
    whole = np.trunc(array.astype(float))
    return np.all((limits.min <= whole) & (whole < limits.max + 1.0))


def is_huge(array):
    """Whether it has an integer that a float32 may not hold."""
    return array.dtype.kind in "iu" and np.any(np.abs(array.astype(float)) >= 2**24)


def has_least_integer(array):
    return array.dtype.kind == "i" and np.iinfo(array.dtype).min in array


def cancels(x, groups):
    """Whether some group's elements lie close together, far from zero."""
    rows = x.astype(float).reshape(len(x) * groups, -1)
    return np.any(rows.var(axis=1) < 1e-2 * rows.mean(axis=1) ** 2)


def has_flat_row(x, axis):
    rows = x.reshape(-1, np.prod(x.shape[axis:]))
    return rows.shape[1] > 1 and np.any(np.all(rows == rows[:, :1], axis=1) & (rows[:, 0] != 0))


def may_overflow(x):
    return x.dtype.kind == "f" and np.prod(np.abs(x[np.abs(x) > 1])) == np.inf


def pads_negatively(settings, x):
    """SAME's formula does where the last window ends before the image."""
    if not settings.get("auto_pad", b"").startswith(b"SAME") or "strides" not in settings:
        return False
    sides = zip(x.shape[2:], settings["kernel_shape"], settings["strides"], strict=True)
    return any((extent - 1) % stride + 1 > size for extent, size, stride in sides)


def open_question(op, settings, inputs, results):
    """Why this step's values are not compared, if they are not."""
    for reason, operators in NOT_FINITE.items():
        if op in operators.split() and not all(map(is_finite, inputs)):
            return reason
    narrows = inputs and inputs[0].dtype.kind == "f" and results[0].dtype.kind in "iu"
    is_wide = narrows and results[0].dtype in (np.int32, np.int64, np.uint64)
    if op in ("Cast", "CastLike") and is_wide and not fits(inputs[0], results[0].dtype):
        return "CPUs differ in what they make of a float that is beyond their own integers"
    is_unsigned = narrows and results[0].dtype == np.uint32
    if op in ("Cast", "CastLike") and is_unsigned and not fits(inputs[0], np.int32):
        return "Beyond an int32, the oracle's vector code and its scalar code disagree"
    if op == "GroupNormalization" and cancels(inputs[0], settings["num_groups"]):
        return "The oracle's variance is a difference of two means, which cancels"
    if op == "LayerNormalization" and has_flat_row(inputs[0], settings.get("axis", -1)):
        return "Where all elements are equal, the result is the mean's last bit, magnified"
    if op == "ReduceProd" and may_overflow(inputs[0]):
        return "Whether a partial product overflows depends on the order of the factors"
    if op in ("ReduceLogSum", "ReduceLogSumExp") and results[0].dtype.kind != "f":
        return "The standard does not say how to take an integer's logarithm"
    if op == "ReduceLogSumExp" and inputs[0].ndim == 0:
        return "The oracle takes a scalar's exponential as it is, which overflows"
    if op in THROUGH_FLOAT.split() and any(map(is_huge, [inputs[0], *results])):
        return "The oracle takes an integer through a float"
    if op == "Normalizer" and has_least_integer(inputs[0]):
        return "The oracle's magnitude of the least integer wraps, and so the quotient's sign flips"
    if op.endswith("Pool") and pads_negatively(settings, inputs[0]):
        return "The oracle crops the image, where Sylvite and the reference pad nothing"
    if op == "TreeEnsemble" and settings.get("post_transform") in (1, 2):
        return "The oracle swaps the numbers of SOFTMAX and LOGISTIC"
    return None
