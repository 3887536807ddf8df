cc_library(
    name = "microsoft",
    srcs = [
        "attention.cc",
        "fused.cc",
        "group_query_attention.cc",
        "heads.cc",
        "heads.h",
        "layer_norms.cc",
        "parts.cc",
        "parts.h",
        "rotary.cc",
    ],
    hdrs = ["importers.h"],
    visibility = ["//frontend:__subpackages__"],
    deps = [
        "//frontend:faults",
        "//frontend:node_context",
        "//frontend/ops",
        "//frontend/ops/elementwise",
        "//frontend/ops/nn",
        "//frontend/ops/quantized",
        "//ir:elementary",
        "//ir:math",
        "//support:errors",
    ],
)

cc_test(
    name = "microsoft_test",
    srcs = ["microsoft_operators_test.cc"],
    deps = [
        "//frontend:testing",
        "@deps//:gtest_main",
    ],
)
