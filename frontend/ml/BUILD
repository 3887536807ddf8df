cc_library(
    name = "forest",
    srcs = ["forest.cc"],
    hdrs = ["forest.h"],
    deps = [
        "//frontend/ops:indices",
        "//ir:builder",
        "//ir:error",
        "//runtime:text_and_ml_routines",
    ],
)

cc_library(
    name = "importers",
    srcs = [
        "attributes.cc",
        "attributes.h",
        "categories.cc",
        "features.cc",
        "linear.cc",
        "scores.cc",
        "scores.h",
        "trees.cc",
    ],
    hdrs = ["importers.h"],
    visibility = ["//frontend:__pkg__"],
    deps = [
        ":forest",
        "//frontend:node_context",
        "//frontend:string_tensor",
        "//frontend/ops:indices",
        "//frontend/ops:layers",
        "//frontend/ops:shapes",
        "//frontend/text:strings",
        "//ir:error",
        "//ir:math",
        "//ir:quote",
    ],
)

cc_test(
    name = "ml_test",
    srcs = ["ml_test.cc"],
    deps = [
        ":forest",
        "//frontend:import",
        "//frontend:tensor_proto",
        "//frontend:testing",
        "//ir:error",
        "//ir:evaluate",
        "@deps//:gtest_main",
    ],
)
