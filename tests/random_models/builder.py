"""What a recipe builds with. Each step runs in the oracle at once, so its results are known."""

import contextlib
import itertools
import math
import random

import numpy as np
import onnx
from onnx import helper, numpy_helper

from tests.random_models import oracle
from tests.random_models.model import Model, Step, ml_opset, onnx_type

FLOATS = [np.float32, np.float64, np.float16]
INTEGERS = [np.int64, np.int32, np.int16, np.int8, np.uint8, np.uint16, np.uint32, np.uint64]
EXTENTS = [1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6, 7, 8, 9, 12, 16, 17, 33]
MOST_ELEMENTS = 20_000
SPECIAL_FLOATS = [np.nan, np.inf, -np.inf, 0.0, -0.0, 1, -1, 0.5, -2.5, 1e-4, 100, -100, 6e4]
WITHDRAWN = "Affine Crop DynamicSlice ImageScaler ParametricSoftplus Scale ScaledTanh"
ANONYMOUS = ["None", "?", "*", "unk"]
WORDS = ["", "a", "b", "ab", "a b", "B a  c", "12", "é", "the cat"]


def type_name(dtype):
    return f"tensor({onnx.TensorProto.DataType.Name(onnx_type(dtype)).lower()})"


def find_schema(op, opset):
    domain, _, name = op.rpartition(".")
    try:
        return onnx.defs.get_schema(name, ml_opset(opset) if domain else opset, domain)
    except onnx.defs.SchemaError as error:
        raise oracle.Refused(error) from error


class Builder(random.Random):
    def __init__(self, seed):
        super().__init__(seed)
        self.numbers = np.random.default_rng(seed)
        self.model = Model(self.choice([*range(7, 29), 11, 13, 13, 17, 17, 18, 21, 23]))
        self.opset = self.model.opset
        self.pool = []  # The values that a later step may take, oldest first.
        self.depth = 0  # Of subgraphs.
        # Each model has its own habits, so that rare things also occur together.
        self.dynamic = self.choice([0, 0, 0.3, 0.8])
        self.empty = self.choice([0, 0, 0, 0.1])
        self.special = self.choice([0, 0, 0, 0.5])
        self.spiky = self.choice([0, 0, 0, 0.5])
        self.whole = self.choice([0, 0, 0, 0, 0.9])
        self._names = (f"v{i}" for i in itertools.count())
        self._pending = None

    def __getitem__(self, name):
        return self.model.values[name]

    def name(self):
        return next(self._names)

    def chance(self, probability):
        return self.random() < probability

    def maybe(self, value, probability=0.5):
        return value if self.chance(probability) else None

    def flag(self):
        return self.choice([None, 0, 1])

    def ints(self, count, least, most):
        return [self.randint(least, most) for _ in range(count)]

    def extent(self):
        return 0 if self.chance(self.empty) else self.choice(EXTENTS)

    def shape(self, least_rank=0, most_rank=4):
        while True:
            shape = [self.extent() for _ in range(self.randint(least_rank, most_rank))]
            if math.prod(shape) <= 2000:
                return shape

    def signed(self, index, count):
        """The same index, perhaps counted from the end."""
        return index - count if self.opset >= 11 and self.chance(0.4) else index

    def axis(self, x):
        return self.signed(self.randrange(self[x].ndim), self[x].ndim)

    def axes(self, rank):
        chosen = self.sample(range(rank), self.randint(min(1, rank), rank))
        return np.array([self.signed(axis, rank) for axis in chosen], np.int64)

    def broadcastable(self, shape):
        """A shape that broadcasts to `shape`."""
        kept = shape[self.randint(0, len(shape)) if self.chance(0.5) else 0 :]
        return [1 if self.chance(0.25) else extent for extent in kept]

    def types(self, op, index=0):
        formals = find_schema(op, self.opset).inputs
        allowed = formals[min(index, len(formals) - 1)].types
        return [t for t in (*FLOATS, *INTEGERS, np.bool_, object) if type_name(t) in allowed]

    def dtype(self, choices):
        usual = np.float32 in choices and self.chance(0.6)
        return np.float32 if usual else self.choice(choices)

    def array(self, shape, dtype, plain=False):
        special = not plain and self.depth == 0 and self.chance(self.special)
        if dtype is object or np.dtype(dtype).kind == "O":
            return self.numbers.choice(np.array(WORDS, object), [1, *shape]).reshape(shape)
        if np.dtype(dtype).kind == "b":
            return np.array(self.numbers.random(shape) < 0.5)
        if np.dtype(dtype).kind == "f":
            result = np.array(self.numbers.normal(size=shape))
            if self.chance(0.25):
                result = np.round(result * 4) / 2  # Ties, zeros and halves.
            if self.chance(self.whole):
                result = self.numbers.integers(self.choice([-3, 0]), self.choice([2, 4]), shape)
            elif result.size and not plain and self.depth == 0 and self.chance(self.spiky):
                result = self.with_spike(result, dtype)
            extremes = np.array(SPECIAL_FLOATS, dtype)
        else:
            limits = np.iinfo(dtype)
            result = self.numbers.integers(max(limits.min, -9), 10, shape)
            extremes = np.array([limits.min, limits.max, limits.max // 2 + 1], dtype)
        result = np.array(result, dtype)
        replaced = self.numbers.random(shape) < 0.2 * special
        return np.where(replaced, self.numbers.choice(extremes, shape), result)

    def with_spike(self, array, dtype):
        array = np.array(array)
        height = 10 ** self.uniform(2, 4 if dtype == np.float16 else 10)
        array.flat[self.randrange(array.size)] = self.choice([height, -height])
        return array

    def constant(self, array):
        name = self.name()
        self.model.values[name] = np.array(array)
        return name

    def input(self, array, dynamic=0):
        name = self.constant(array)
        self.model.inputs[name] = [
            self.choice(
                [f"n{extent}", f"n{extent}", f"{name}_{axis}", None, self.choice(ANONYMOUS)]
            )
            if self.chance(dynamic)
            else extent
            for axis, extent in enumerate(self[name].shape)
        ]
        return name

    def parameter(self, array):
        """Shapes, axes and weights are usually constants, and sometimes known only at run time."""
        return self.input(array) if self.chance(0.15) else self.constant(array)

    def weights(self, shape, dtype, scale=1):
        array = self.array(shape, dtype, plain=True)
        return self.parameter(array if scale == 1 else (array * scale).astype(dtype))

    def new(self, array):
        return self.constant(array) if self.chance(0.15) else self.input(array, self.dynamic)

    def known(self, fits):
        matches = [name for name in self.pool if fits(self[name])]
        if not matches or self.chance(0.08):
            return None
        return matches[-1] if self.chance(0.6) else self.choice(matches)

    def tensor(self, types, least_rank=0, most_rank=5, empty=True):
        """Preferably an earlier value. `types` may be an operator, for its first input's."""
        types = self.types(types) if isinstance(types, str) else types
        name = self.known(
            lambda a: a.dtype in types and least_rank <= a.ndim <= most_rank and (empty or a.size)
        )
        if name is None:
            shape = self.shape(least_rank, max(least_rank, min(most_rank, 4)))
            shape = [extent if empty else max(extent, 1) for extent in shape]
            name = self.new(self.array(shape, self.dtype(types)))
            self.pool.append(name)
        return name

    def shaped(self, shape, dtype):
        name = self.known(lambda a: a.dtype == dtype and list(a.shape) == list(shape))
        return name or self.new(self.array(shape, dtype))

    def partner(self, x, dtype=None):
        """A value that broadcasts with `x`."""
        dtype = dtype or self[x].dtype
        shape = self[x].shape

        def fits(array):
            pairs = zip(reversed(shape), reversed(array.shape), strict=False)
            return array.dtype == dtype and all(a == b or 1 in (a, b) for a, b in pairs)

        if self.chance(0.15) and np.dtype(dtype).kind in "fi":
            # What a simplification would look for.
            neutral = np.full(self.broadcastable([1] * len(shape)), self.choice([0, 1, -1, 2]))
            return self.constant(neutral.astype(dtype))
        name = self.known(fits) if self.chance(0.5) else None
        if name is None:
            array = self.array(self.broadcastable(shape), dtype)
            name = self.constant(array) if self.chance(0.4) else self.new(array)
        return name

    def node(self, op, *inputs, outputs=1, **settings):
        """Adds a node, and gives its outputs' names. An input that is None is left out.

        A setting goes to the attribute or input of its name, whichever this opset has, if any.
        `outputs` is a count, or says of each output whether it is wanted.
        """
        domain, _, op_type = op.rpartition(".")
        inputs = [name or "" for name in inputs]
        settings = {key: value for key, value in settings.items() if value is not None}
        unlisted = ["SimplifiedLayerNormalization", *WITHDRAWN.split()]
        if domain != "com.microsoft" and op not in unlisted:
            settings = self._place(find_schema(op, self.opset), inputs, settings)
        wanted = [True] * outputs if isinstance(outputs, int) else outputs
        names = [self.name() if is_wanted else "" for is_wanted in wanted]
        for listed in (inputs, names):
            while listed and not listed[-1]:
                listed.pop()
        with self.step() as nodes:
            nodes.append(helper.make_node(op_type, inputs, names, domain=domain, **settings))
        return names[0] if outputs == 1 else names

    def _place(self, schema, inputs, settings):
        formals = [formal.name for formal in schema.inputs]
        attributes = {}
        for key, value in settings.items():
            if key in schema.attributes:
                plain = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
                if plain != []:
                    attributes[key] = plain
            elif key in formals:
                inputs += [""] * (formals.index(key) + 1 - len(inputs))
                inputs[formals.index(key)] = self.parameter(value)
        return attributes

    @contextlib.contextmanager
    def step(self):
        """The nodes within are one step, whose outputs are the values that they leave unread."""
        if self._pending is not None:
            yield self._pending
            return
        nodes = self._pending = []
        try:
            yield nodes
        finally:
            self._pending = None
        made = [name for node in nodes for name in node.output if name]
        read = list(dict.fromkeys(name for node in nodes for name in reads(node)))
        step = Step(nodes, [n for n in read if n not in made], [n for n in made if n not in read])
        results = oracle.onnx_runtime(step, self.model.values, self.opset)
        if any(result.size > MOST_ELEMENTS or result.ndim > 6 for result in results):
            raise oracle.Refused("too large")
        self.model.values.update(zip(step.outputs, results, strict=True))
        self.model.steps.append(step)
        self.pool += step.outputs

    def subgraph(self, arguments, fill):
        """`fill` takes the names of inputs like the arrays `arguments`, and gives the outputs'."""
        outer = self.model.steps, self.pool, self._pending
        names = [self.constant(array) for array in arguments]
        self.model.steps, self.pool, self._pending = [], self.pool + names, None
        self.depth += 1
        try:
            # ONNX wants each output to be the graph's own, and a different one.
            results = [self.node("Identity", name) for name in fill(*names)]
            nodes = [node for step in self.model.steps for node in step.nodes]
        finally:
            self.model.steps, self.pool, self._pending = outer
            self.depth -= 1

        def declare(name):
            shape = [None] * self[name].ndim
            return helper.make_tensor_value_info(name, onnx_type(self[name].dtype), shape)

        return helper.make_graph(
            nodes, self.name(), [*map(declare, names)], [*map(declare, results)]
        )

    def tensor_attribute(self, shape, dtype):
        return numpy_helper.from_array(self.array(shape, dtype))


def reads(node):
    """With what its subgraphs read from outside."""
    yield from filter(None, node.input)
    for graph in (attribute.g for attribute in node.attribute if attribute.HasField("g")):
        own = {value.name for value in graph.input} | {n for m in graph.node for n in m.output}
        yield from (name for inner in graph.node for name in reads(inner) if name not in own)
