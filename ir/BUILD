# The IR uses the standard library alone, and the runtime's routines to evaluate them.

package(default_visibility = ["//visibility:private"])

PROJECT = [
    "//benchmarks:__pkg__",
    "//:__subpackages__",
]

cc_library(
    name = "dot",
    hdrs = ["dot.h"],
    visibility = PROJECT,
    deps = [":graph"],
)

cc_library(
    name = "dim",
    srcs = [
        "dim.cc",
        "dim_division.cc",
        "dim_internal.h",
        "dim_order.cc",
    ],
    hdrs = [
        "dim.h",
        "typical_extents.h",
    ],
    visibility = PROJECT,
    deps = ["//support:errors"],
)

cc_library(
    name = "graph",
    srcs = [
        "elements.cc",
        "graph.cc",
        "half_sums.cc",
        "infer.cc",
        "ops.cc",
        "tensor.cc",
        "type.cc",
    ],
    hdrs = [
        "elements.h",
        "graph.h",
        "half_sums.h",
        "infer.h",
        "ops.h",
        "tensor.h",
        "type.h",
    ],
    visibility = PROJECT,
    deps = [
        ":dim",
        "//support:errors",
    ],
)

cc_library(
    name = "evaluate",
    srcs = [
        "evaluate.cc",
        "evaluator/block_matmul.cc",
        "evaluator/elementwise.cc",
        "evaluator/folds.cc",
        "evaluator/moves.cc",
        "evaluator/primitives.h",
        "evaluator/routines.cc",
        "evaluator/scalar.h",
        "evaluator/winograd.cc",
    ],
    hdrs = ["evaluate.h"],
    # Only kFma may fuse, whatever flags the toolchain is given.
    copts = ["-ffp-contract=off"],
    visibility = PROJECT,
    deps = [
        ":graph",
        ":winograd",
        "//runtime:routines",
        "//runtime:text_and_ml_routines",
        "//support:errors",
    ],
)

cc_library(
    name = "fold",
    srcs = [
        "fold.cc",
        "fold_dims.cc",
        "fold_dims.h",
    ],
    hdrs = ["fold.h"],
    visibility = PROJECT,
    deps = [
        ":evaluate",
        ":graph",
    ],
)

cc_library(
    name = "text",
    srcs = [
        "text/names.h",
        "text/parser.cc",
        "text/printer.cc",
        "text/scanner.cc",
        "text/scanner.h",
    ],
    hdrs = ["text.h"],
    visibility = PROJECT,
    deps = [
        ":graph",
        "//support:errors",
    ],
)

cc_library(
    name = "verify",
    srcs = ["verify.cc"],
    hdrs = ["verify.h"],
    visibility = PROJECT,
    deps = [
        ":graph",
        "//support:errors",
    ],
)

cc_library(
    name = "math",
    srcs = [
        "math/coefficients.h",
        "math/convert.cc",
        "math/exact.cc",
        "math/exponential.cc",
        "math/exponential.h",
        "math/formula.cc",
        "math/logarithm.cc",
    ],
    hdrs = [
        "math.h",
        "math/formula.h",
    ],
    visibility = PROJECT,
    deps = [
        ":builder",
        ":fold",
        "//support:errors",
    ],
)

cc_library(
    name = "elementary",
    srcs = [
        "math/exponential.h",
        "math/hyperbolic.cc",
        "math/quarter_turns.cc",
        "math/quarter_turns.h",
        "math/trigonometric.cc",
    ],
    hdrs = ["math/elementary.h"],
    visibility = PROJECT,
    deps = [
        ":builder",
        ":math",
    ],
)

cc_library(
    name = "builder",
    srcs = [
        "builder.cc",
        "simplify.cc",
        "simplify.h",
    ],
    hdrs = ["builder.h"],
    visibility = PROJECT,
    deps = [
        ":fold",
        ":graph",
        "//support:errors",
    ],
)

cc_library(
    name = "rewrite",
    srcs = ["rewrite.cc"],
    hdrs = ["rewrite.h"],
    visibility = PROJECT,
    deps = [
        ":builder",
        ":graph",
    ],
)

cc_library(
    name = "strided",
    srcs = ["strided.cc"],
    hdrs = ["strided.h"],
    visibility = PROJECT,
    deps = [":graph"],
)

cc_library(
    name = "winograd",
    srcs = [
        "integer_winograd.cc",
        "winograd.cc",
    ],
    hdrs = [
        "integer_winograd.h",
        "winograd.h",
    ],
    visibility = PROJECT,
    deps = [":graph"],
)

cc_library(
    name = "sliding",
    srcs = ["sliding.cc"],
    hdrs = ["sliding.h"],
    visibility = PROJECT,
    deps = [":graph"],
)

cc_library(
    name = "shape_search",
    srcs = ["shape_search.cc"],
    hdrs = ["shape_search.h"],
    visibility = ["//frontend:__subpackages__"],
    deps = [
        ":fold",
        ":graph",
    ],
)

cc_test(
    name = "ir_test",
    srcs = [
        "builder_test.cc",
        "dim_test.cc",
        "evaluate_test.cc",
        "fold_test.cc",
        "graph_test.cc",
        "math_test.cc",
        "shape_search_test.cc",
        "strided_test.cc",
        "tensor_test.cc",
        "text_test.cc",
        "verify_test.cc",
    ],
    deps = [
        ":builder",
        ":dim",
        ":elementary",
        ":evaluate",
        ":fold",
        ":graph",
        ":math",
        ":shape_search",
        ":strided",
        ":text",
        ":verify",
        "//support:errors",
        "@deps//:gtest_main",
    ],
)

cc_library(
    name = "cursor",
    srcs = ["cursor.cc"],
    hdrs = ["cursor.h"],
    visibility = PROJECT,
    deps = [":graph"],
)

cc_library(
    name = "block_matrix",
    srcs = ["block_matrix.cc"],
    hdrs = ["block_matrix.h"],
    visibility = PROJECT,
    deps = [
        ":builder",
        ":evaluate",
        ":graph",
        ":math",
    ],
)

cc_test(
    name = "half_sums_test",
    srcs = ["half_sums_test.cc"],
    deps = [
        ":dim",
        ":graph",
        "@deps//:gtest_main",
    ],
)
