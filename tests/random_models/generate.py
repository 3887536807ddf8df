"""Makes the model of a seed."""

from tests.random_models import oracle
from tests.random_models.builder import ANONYMOUS, Builder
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
    withdrawn,
)
from tests.random_models.recipes.table import RECIPES, WEIGHTS

USUAL_NODES = 30
MOST_NODES = 200


def stale_shape(g, name):
    """What an exporter may leave: another size's extents, another rank, or some input's names."""
    shape = list(g[name].shape)
    names = [each for declared in g.model.inputs.values() for each in declared]
    if g.chance(0.15):
        shape = g.shape()
    return [
        g.choice([n, n, n + 1, g.extent(), None, "out", *ANONYMOUS[:1], *names[-3:]]) for n in shape
    ]


def generate(seed, only=None):
    g = Builder(seed)
    model = g.model
    size = g.randint(1, MOST_NODES) if g.chance(0.03) else min(g.ints(2, 1, USUAL_NODES))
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
    stale = g.choice([0, 0, 0.3, 1])
    model.declared = {name: stale_shape(g, name) for name in computed if g.chance(stale)}
    return model
