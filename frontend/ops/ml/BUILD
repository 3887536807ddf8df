cc_library(
    name = "ml",
    srcs = [
        "attributes.cc",
        "attributes.h",
        "categories.cc",
        "features.cc",
        "forest.cc",
        "linear.cc",
        "scores.cc",
        "scores.h",
        "trees.cc",
    ],
    hdrs = [
        "forest.h",
        "importers.h",
    ],
    visibility = ["//frontend:__subpackages__"],
    deps = [
        "//frontend:node_context",
        "//frontend/file",
        "//frontend/ops",
        "//frontend/ops/text",
        "//ir:builder",
        "//ir:math",
        "//runtime:text_and_ml_routines",
        "//support:errors",
    ],
)

cc_test(
    name = "ml_test",
    srcs = ["ml_test.cc"],
    deps = [
        ":ml",
        "//frontend:import",
        "//frontend:testing",
        "//frontend/file",
        "//ir:evaluate",
        "//support:errors",
        "@deps//:gtest_main",
    ],
)
