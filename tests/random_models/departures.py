"""The one list of where Sylvite need not give what ONNX Runtime does, each with its reason.

Such a step's results must still have the oracle's types, and the same bits however compiled.
"""

import numpy as np

# The operators of docs/operators.md that no random model has.
NO_RECIPE = {
    "Their numbers are random": """Bernoulli Multinomial RandomNormal RandomNormalLike RandomUniform
        RandomUniformLike""",
    "They are out of scope": "ImageDecoder Gradient",
    "The oracle has no kernel": "Adagrad Adam FlexAttention Momentum",
    "Maps do not pass between steps": "CastMap DictVectorizer ZipMap",
}

# What these do with a NaN or an infinity.
NOT_FINITE = {
    "The standard leaves it open, and Sylvite lets a NaN win": """GlobalMaxPool MaxPool MaxRoiPool
        ScatterElements ScatterND""",
    "The standard leaves it open": """DynamicQuantizeLinear DynamicQuantizeMatMul
        GroupQueryAttention MultiHeadAttention""",
    "The oracle's activations turn a NaN into a number": "GRU LSTM RNN",
    "It depends on whether a term with no weight is added": "DFT Resize RoiAlign STFT",
    "Sylvite gives the limit, where the formula divides two infinities": "Softsign",
    "The oracle's running sum spreads it past the window": "LRN",
}


def is_finite(array):
    return array.dtype.kind != "f" or np.isfinite(array).all()


def fits(array, dtype):
    limits = np.iinfo(dtype)
    whole = np.trunc(array.astype(float))
    return np.all((limits.min <= whole) & (whole < limits.max + 1.0))


def open_question(op, settings, inputs, results):
    """Why this step's values are not compared, if they are not."""
    for reason, operators in NOT_FINITE.items():
        if op in operators.split() and not all(map(is_finite, inputs)):
            return reason
    narrows = inputs and inputs[0].dtype.kind == "f" and results[0].dtype.kind in "iu"
    if op in ("Cast", "CastLike") and narrows and not fits(inputs[0], results[0].dtype):
        return "The standard leaves a float that is out of range undefined"
    if op in ("ReduceLogSum", "ReduceLogSumExp") and results[0].dtype.kind != "f":
        return "The standard does not say how to take an integer's logarithm"
    if op == "TreeEnsemble" and settings.get("post_transform") in (1, 2):
        return "The oracle swaps the numbers of SOFTMAX and LOGISTIC"
    return None
