"""The domain ai.onnx.ml."""

import numpy as np
from onnx import numpy_helper

from tests.random_models.builder import WORDS
from tests.random_models.recipes.table import recipe

MODES = ["BRANCH_LEQ", "BRANCH_LT", "BRANCH_GTE", "BRANCH_GT", "BRANCH_EQ", "BRANCH_NEQ"]


def ml(operators):
    return recipe(" ".join(f"ai.onnx.ml.{op}" for op in operators.split()), 0.4)


def table(g, op):
    return g.tensor(op, 2, 2, empty=False)


def floats(g, count):
    return g.array([count], np.float32, plain=True)


@ml("Binarizer Imputer Normalizer Scaler")
def scale(g, op):
    x = table(g, op) if "Imputer" not in op else g.tensor([np.float32], 2, 2, empty=False)
    count = g.choice([1, g[x].shape[1]])
    g.node(
        op,
        x,
        threshold=g.maybe(0.5),
        imputed_value_floats=floats(g, count),
        replaced_value_float=g.choice([0.0, 1.0, np.nan]),
        norm=g.choice(["MAX", "L1", "L2"]),
        offset=floats(g, count),
        scale=floats(g, count),
    )


@ml("ArrayFeatureExtractor")
def extract(g, op):
    x = g.tensor(op, 1, 3, empty=False)
    g.node(op, x, g.parameter(np.int64(g.ints(g.randint(1, 4), 0, g[x].shape[-1] - 1))))


@ml("FeatureVectorizer")
def vectorize(g, op):
    x = table(g, op)
    other = g.shaped([g[x].shape[0], g.randint(1, 4)], g[x].dtype)
    g.node(op, x, other, inputdimensions=[g[x].shape[1], g[other].shape[1]])


@ml("CategoryMapper LabelEncoder OneHotEncoder")
def look_up(g, op):
    x = g.tensor([np.int64, object], 1, 3, empty=False)
    numbers, words = g.sample(range(-3, 4), 4), g.sample(WORDS, 4)
    keys, values = ("int64s", "strings")[:: 1 if g[x].dtype == np.int64 else -1]
    lists = {"int64s": numbers, "strings": words}
    settings = {f"keys_{keys}": lists[keys], f"values_{values}": lists[values]}
    settings[f"cats_{keys}"] = lists[keys]
    if op.endswith("CategoryMapper"):
        settings[f"cats_{values}"] = lists[values]
    g.node(op, x, default_int64=g.maybe(7), default_string=g.maybe("none"), **settings)


@ml("LinearClassifier LinearRegressor")
def linear(g, op):
    x, count = g.tensor([np.float32], 2, 2, empty=False), g.randint(3, 5)
    g.node(
        op,
        x,
        outputs=2 if op.endswith("Classifier") else 1,
        coefficients=floats(g, count * g[x].shape[1]),
        intercepts=floats(g, count),
        targets=count,
        classlabels_ints=g.sample(range(9), count),
        post_transform=g.choice([None, "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO"]),
    )


@ml("SVMClassifier SVMRegressor")
def support_vectors(g, op):
    x = g.new(g.array(g.ints(2, 1, 5), np.float32, plain=True))
    classifies, counts = op.endswith("Classifier"), g.ints(3, 1, 3)
    g.node(
        op,
        x,
        outputs=2 if classifies else 1,
        kernel_type=g.choice(["LINEAR", "POLY", "RBF", "SIGMOID"]),
        kernel_params=[0.25, 0.5, 2.0],
        support_vectors=floats(g, sum(counts) * g[x].shape[1]),
        n_supports=sum(counts),
        vectors_per_class=counts,
        coefficients=floats(g, sum(counts) * (2 if classifies else 1)),
        rho=np.float32([g.random() for _ in range(3 if classifies else 1)]),
        classlabels_ints=[4, 1, 7],
    )


@ml("TreeEnsembleClassifier TreeEnsembleRegressor")
def trees(g, op):
    x = g.tensor([np.float32], 2, 2, empty=False)
    prefix = "class" if op.endswith("Classifier") else "target"
    nodes, leaves = [], []
    for tree in range(g.randint(1, 10)):
        count, node = 1, 0
        while node < count:
            branches = count < 12 and g.chance(0.6)
            children = (count, count + 1) if branches else (0, 0)
            test = g.randrange(g[x].shape[1]), g.randint(-2, 2) / 2, g.randint(0, 1)
            nodes.append((tree, node, g.choice(MODES) if branches else "LEAF", *children, *test))
            leaves += [(tree, node, target, g.random()) for target in range(3) if not branches]
            count, node = count + 2 * branches, node + 1
    fields = (
        "treeids nodeids modes truenodeids falsenodeids featureids values missing_value_tracks_true"
    )
    names = [f"nodes_{field}" for field in fields.split()]
    names += [f"{prefix}_{field}" for field in ("treeids", "nodeids", "ids", "weights")]
    columns = [*zip(*nodes, strict=True), *zip(*leaves, strict=True)]
    g.node(
        op,
        x,
        outputs=2 if prefix == "class" else 1,
        n_targets=3,
        classlabels_int64s=[5, 2, 8],
        base_values=g.maybe(floats(g, 3)),
        aggregate_function=g.choice([None, "AVERAGE", "MIN", "MAX"]),
        post_transform=g.choice([None, "SOFTMAX", "LOGISTIC"]),
        **dict(zip(names, columns, strict=True)),
    )


@ml("TreeEnsemble")
def numbered_trees(g, op):
    x = g.tensor([np.float32, np.float64], 2, 2, empty=False)
    modes = g.randint(6, 7)  # The last tests for membership of a set.
    nodes, leaves = [], []

    def grow(depth):
        """Gives whether it is a leaf, and its place among those or among the nodes."""
        if depth > 0 and g.chance(depth / 4):
            leaves.append((g.randrange(3), g.random()))
            return 1, len(leaves) - 1
        place = len(nodes)
        nodes.append(None)
        test = g.randrange(g[x].shape[1]), g.randint(-2, 2) / 2, g.randrange(modes), g.randint(0, 1)
        nodes[place] = (*test, *grow(depth + 1), *grow(depth + 1))
        return 0, place

    def tensor(values, dtype=g[x].dtype):
        return numpy_helper.from_array(np.array(values, dtype))

    roots = [grow(0)[1] for _ in range(g.randint(1, 6))]
    fields = "featureids splits modes missing_value_tracks_true trueleafs truenodeids falseleafs"
    names = [f"nodes_{field}" for field in (*fields.split(), "falsenodeids")]
    columns = dict(zip(names, zip(*nodes, strict=True), strict=True))
    # A NaN ends each set. The reference evaluator would take a 0 for its end too.
    sets = []
    for _ in range(columns["nodes_modes"].count(6)):
        sets += [*g.sample([-1, 0.5, 1, 2], 2), np.nan]
    columns["nodes_splits"] = tensor(columns["nodes_splits"])
    columns["nodes_modes"] = tensor(columns["nodes_modes"], np.uint8)
    targets, weights = zip(*leaves, strict=True)
    g.node(
        op,
        x,
        n_targets=3,
        tree_roots=roots,
        leaf_targetids=targets,
        leaf_weights=tensor(weights),
        membership_values=tensor(sets) if sets else None,
        # The oracle can misread a set, and only for sums can the reference evaluator break the tie.
        aggregate_function=g.maybe(g.randrange(2 if sets else 4)),
        post_transform=g.maybe(g.randrange(3)),
        **columns,
    )
