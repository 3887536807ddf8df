cc_library(
    name = "expect_node",
    testonly = True,
    hdrs = ["expect_node.h"],
    visibility = ["//frontend:__subpackages__"],
    deps = [
        "//frontend:testing",
        "@deps//:gtest_main",
    ],
)

cc_library(
    name = "ops",
    srcs = [
        "build_loop.cc",
        "heads.cc",
        "indices.cc",
        "late_rank.cc",
        "layers.cc",
        "merge.cc",
        "named_activations.cc",
        "shapes.cc",
        "sliding.cc",
    ],
    hdrs = [
        "build_loop.h",
        "heads.h",
        "indices.h",
        "late_rank.h",
        "layers.h",
        "lines.h",
        "merge.h",
        "named_activations.h",
        "shapes.h",
        "sliding.h",
    ],
    visibility = ["//frontend:__subpackages__"],
    deps = [
        "//frontend:faults",
        "//frontend:node_context",
        "//frontend:onnx_value",
        "//frontend/file",
        "//ir:builder",
        "//ir:elementary",
        "//ir:fold",
        "//ir:math",
        "//runtime:interface",
        "//support:errors",
    ],
)

cc_test(
    name = "ops_test",
    srcs = [
        "exported_values_test.cc",
        "operator_faults_test.cc",
        "operators_test.cc",
    ],
    deps = [
        ":expect_node",
        "//frontend:testing",
        "@deps//:gtest_main",
    ],
)
