cc_library(
    name = "nn",
    srcs = [
        "attention.cc",
        "batch_norm.cc",
        "conv.cc",
        "conv_transpose.cc",
        "einsum.cc",
        "grids.cc",
        "layer_norm.cc",
        "matmul.cc",
        "norms.cc",
        "pool.cc",
        "regions.cc",
        "resize.cc",
        "sampling.cc",
        "sampling.h",
        "softmax.cc",
        "standardize.cc",
        "withdrawn.cc",
    ],
    hdrs = [
        "importers.h",
        "layer_norm.h",
    ],
    visibility = ["//frontend:__subpackages__"],
    deps = [
        "//frontend:faults",
        "//frontend:node_context",
        "//frontend/file",
        "//frontend/ops",
        "//frontend/ops/tensor",
        "//ir:elementary",
        "//ir:fold",
        "//ir:math",
        "//support:errors",
    ],
)

cc_test(
    name = "nn_test",
    srcs = ["network_operators_test.cc"],
    deps = [
        "//frontend:import",
        "//frontend:testing",
        "//frontend/ops:expect_node",
        "@deps//:gtest_main",
    ],
)
