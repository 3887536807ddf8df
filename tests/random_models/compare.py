"""When two results of one step agree."""

import numpy as np

from tests.random_models.recipes import elementwise
from tests.random_models.recipes.table import RECIPES

# Relative to the step's largest number, since sums cancel.
TOLERANCES = {np.float16: 1e-2, np.float32: 1e-4, np.float64: 1e-6}
# Winograd's method mixes pixels that are up to this many times greater into a sum.
LEVEL = 32
# They round a sum to an integer, which one on a step may go either way from.
ROUNDING = ("DynamicQuantizeLinear", "QLinear")


def is_elementwise(op):
    return op in RECIPES and RECIPES[op].__module__ == elementwise.__name__


def describe(got, want, wrong):
    place = tuple(int(i) for i in np.argwhere(wrong)[0])
    return f"{np.sum(wrong)} of {got.size} differ; at {place} it is {got[place]}, not {want[place]}"


def other_type(got, want):
    if (got.dtype, got.shape) != (want.dtype, want.shape):
        return f"it is {got.dtype}{list(got.shape)}, not {want.dtype}{list(want.shape)}"
    return None


def other_bits(got, want):
    """All NaNs count as equal."""
    if fault := other_type(got, want):
        return fault
    wrong = got != want
    if got.dtype.kind == "f":
        wrong = (wrong | (np.signbit(got) != np.signbit(want))) & ~(np.isnan(got) & np.isnan(want))
    return describe(got, want, wrong) if np.any(wrong) else None


def on_step(inputs, places):
    """Whether those elements lie next to half a step of a single scale, but not exactly on it."""
    x, scale = inputs[:2]
    return scale.size == 1 and all(
        0 < abs(q % 1 - 0.5) < 1e-4 for q in x[places].astype(float) / scale.item()
    )


def is_whole(array):
    return np.array_equal(array, np.round(array))


def differing(got, want, op, inputs, reach):
    if got.dtype.kind != "f":
        wrong = got != want
        if op.startswith(ROUNDING) or (
            op == "QuantizeLinear" and np.any(wrong) and on_step(inputs, wrong)
        ):
            wrong = np.abs(got.astype(int) - want) > 1
    else:
        scale = 1.0
        for array in [] if is_elementwise(op) else [want, *inputs]:
            if array.dtype.kind == "f":
                scale = np.abs(array, dtype=float).max(initial=scale, where=np.isfinite(array))
        tolerance = TOLERANCES[got.dtype.type]
        if reach is not None:
            # A spike may disturb only the sums that hold it, and a count is exact.
            scale = np.fmin(scale, 1 + LEVEL * reach.astype(float))
            if got.dtype != np.float16 and all(map(is_whole, inputs)):
                tolerance = np.where(reach < 2**24, 0, tolerance)
        wrong = ~np.isclose(
            got.astype(float), want.astype(float), tolerance, tolerance * scale / 10, equal_nan=True
        )
    return wrong


def other_values(got, answers, op, inputs, reach=None):
    """Each element must agree with one of the answers.

    `reach` is, for each, the sum of its terms' magnitudes.
    """
    alike = [want for want in answers if not other_type(got, want)]
    if not alike:
        return other_type(got, answers[0])
    wrong = np.all([differing(got, want, op, inputs, reach) for want in alike], axis=0)
    return describe(got, alike[0], wrong) if np.any(wrong) else None
