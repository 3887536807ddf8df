"""Makes the model of a seed."""

from tests.random_models import oracle
from tests.random_models.builder import Builder
from tests.random_models.recipes import (  # noqa: F401 - each fills in the table
    control,
    elementwise,
    images,
    indexed,
    microsoft,
    ml,
    patterns,
    products,
    quantised,
    reductions,
    shapes,
    text,
)
from tests.random_models.recipes.table import RECIPES, WEIGHTS

MOST_NODES = 30


def generate(seed, only=None):
    g = Builder(seed)
    model = g.model
    size = min(g.ints(2, 1, MOST_NODES))
    operators = only or sorted(RECIPES)  # The order of imports must not change a seed's model.
    for op in g.choices(operators, [WEIGHTS[op] for op in operators], k=10 * MOST_NODES):
        if model.size() >= size:
            break
        try:
            RECIPES[op](g, op)
        except oracle.Refused:
            continue
    while model.size() > MOST_NODES:
        model.steps.pop()

    # Most results that nothing reads, some that something does, and now and then a source.
    read = {name for step in model.steps for name in step.inputs}
    computed = model.computed()
    model.outputs = [name for name in computed[:-1] if g.chance(0.1 if name in read else 0.85)]
    model.outputs += computed[-1:] + [name for name in model.sources() if g.chance(0.01)]
    model.outputs = list(dict.fromkeys(model.outputs))
    return model
