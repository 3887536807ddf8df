"""Subgraphs, sequences and optionals."""

import numpy as np

from tests.random_models import oracle
from tests.random_models.model import onnx_type
from tests.random_models.recipes.shapes import i64, partition
from tests.random_models.recipes.table import RECIPES, recipe

# A subgraph is compared as a whole, so it holds nothing that magnifies a last bit.
IN_BODIES = """Abs Add Add Concat Expand Gather If Loop MatMul Neg Pad ReduceSum Relu Reshape Scan
    Sigmoid Slice Softmax Split Sub Tanh Transpose Unsqueeze"""
DEEPEST = 3


def fill(g):
    for op in g.choices(IN_BODIES.split(), k=g.randint(0, 3)):
        try:
            RECIPES[op](g, op)
        except oracle.Refused:
            continue


def like(g, x):
    """A value of `x`'s type and shape, which may be `x`, an outer one or one just computed."""
    other = g.shaped(g[x].shape, g[x].dtype)
    return g.choice([other, g.node("Sub", g.node("Tanh", x), other)])


def floats(g, least_rank=0):
    if g.depth == DEEPEST:
        raise oracle.Refused("too deep")
    return g.tensor([np.float32], least_rank, 3)


@recipe("If", 4)
def branch(g, op):
    models = [floats(g) for _ in range(g.randint(1, 2))]
    ranks_differ = g.opset >= 11 and g.depth == 0 and g.chance(0.3)

    def arm():
        fill(g)
        ranks = [g.randint(0, 3) if ranks_differ else g[x].ndim for x in models]
        return [g.tensor([np.float32], rank, rank) for rank in ranks]

    condition = g.shaped(g.choice([[], [1]]), np.bool_)
    arms = {name: g.subgraph([], arm) for name in ("then_branch", "else_branch")}
    g.node(op, condition, outputs=[True] * len(models), **arms)


@recipe("Loop", 6)
def loop(g, op):
    carried = [floats(g) for _ in range(g.randint(1, 3))]
    trips = g.parameter(i64(g.randint(1, 4)))
    last = g.maybe(g.parameter(i64(g.randint(0, 3))))
    scans = g.randint(0, 2)
    # The shapes in a body hold for its first trip alone, so what grows is not read by the rest.
    grows = g.maybe(floats(g, 1), 0.3)

    def body(trip, condition, *values):
        g.pool.remove(trip)
        if grows:
            *values, grown = values
            g.pool.remove(grown)
        fill(g)
        going = g.node("Less", trip, last) if last else condition
        results = [like(g, x) for x in values]
        if grows:
            results.append(g.node("Concat", grown, like(g, grows), axis=g.axis(grows)))
            g.pool.remove(results[-1])
        return [going, *results, *(g.tensor([np.float32], 0, 3) for _ in range(scans))]

    initial = carried + [grows] * bool(grows)
    graph = g.subgraph([i64(0), np.array(True), *(g[x] for x in initial)], body)
    condition = g.parameter(np.array(True)) if last or g.chance(0.3) else None
    trips = g.maybe(trips) if last else trips
    if not scans and g.chance(0.15):
        trips = g.parameter(i64(0))
    g.node(op, trips, condition, *initial, outputs=[True] * (len(initial) + scans), body=graph)


@recipe("Scan", 3)
def scan(g, op):
    state, x = floats(g), floats(g, 1)
    if g.opset < 9 or g[x].size == 0:
        raise oracle.Refused("the oracle has no scans of nothing")
    axis = g.axis(x)

    def body(value, row):
        fill(g)
        return [like(g, value), like(g, row)]

    g.node(
        op,
        state,
        x,
        outputs=2,
        body=g.subgraph([g[state], g[x].take(0, axis)], body),
        num_scan_inputs=1,
        scan_input_axes=[axis],
        scan_input_directions=g.maybe([1]),
        scan_output_axes=g.maybe([g.axis(x)]),
        scan_output_directions=g.maybe([1]),
    )


@recipe(
    """ConcatFromSequence SequenceAt SequenceConstruct SequenceEmpty SequenceErase SequenceInsert
    SequenceLength SequenceMap SplitToSequence""",
    0.6,
)
def sequence(g, op):
    x = g.tensor([np.float32, np.int64], 1, 3)
    axis, length = g.axis(x), g.randint(1, 3)

    def position(count):
        return g.parameter(i64(g.randrange(-count, count)))

    def sibling():
        return g.shaped(g[x].shape, g[x].dtype)

    body = g.subgraph([g[x]], lambda each: [g.node("Add", each, each)])
    with g.step():
        if op == "SequenceEmpty":
            held, length = g.node(op, dtype=onnx_type(g[x].dtype)), 0
        elif op == "SplitToSequence":
            held = g.node(op, x, split=partition(g, g[x].shape[axis], length), axis=axis)
        else:
            held = g.node("SequenceConstruct", x, *(sibling() for _ in range(length - 1)))
        while length == 0 or g.chance(0.6 if op == "SequenceInsert" else 0.2):
            place = g.maybe(position(length)) if length else None
            held, length = g.node("SequenceInsert", held, sibling(), place), length + 1
        if length > 1 and g.chance(1 if op == "SequenceErase" else 0.2):
            held, length = g.node("SequenceErase", held, g.maybe(position(length))), length - 1
        if op == "SequenceMap":
            held = g.node(op, held, body=body)
        if op == "SequenceLength":
            g.node(op, held)
        elif op == "SequenceAt" or g.chance(0.3):
            g.node("SequenceAt", held, position(length))
        else:
            stacks = g.flag() if op != "SplitToSequence" else None
            g.node("ConcatFromSequence", held, axis=axis, new_axis=stacks)


@recipe("Optional OptionalGetElement OptionalHasElement", 0.3)
def optional(g, op):
    x = g.tensor([np.float32, np.int64])
    with g.step():
        g.node("OptionalGetElement" if op == "Optional" else op, g.node("Optional", x))
