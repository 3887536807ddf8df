cc_library(
    name = "tensor",
    srcs = [
        "accumulate.cc",
        "blocks.cc",
        "concat.cc",
        "constants.cc",
        "gather.cc",
        "identity.cc",
        "order.cc",
        "pad.cc",
        "positions.cc",
        "range.cc",
        "reduce.cc",
        "reshape.cc",
        "scatter.cc",
        "select.cc",
        "slice.cc",
        "views.cc",
    ],
    hdrs = [
        "importers.h",
        "reduce.h",
    ],
    visibility = ["//frontend:__subpackages__"],
    deps = [
        "//frontend:node_context",
        "//frontend/file",
        "//frontend/ops",
        "//ir:fold",
        "//ir:math",
        "//ir:shape_search",
        "//runtime:routines",
        "//support:errors",
    ],
)

cc_test(
    name = "tensor_test",
    srcs = ["indexed_operators_test.cc"],
    deps = [
        "//frontend:import",
        "//frontend:testing",
        "//ir:evaluate",
        "@deps//:gtest_main",
    ],
)
