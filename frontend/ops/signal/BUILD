cc_library(
    name = "signal",
    srcs = [
        "random.cc",
        "signal.cc",
    ],
    hdrs = ["importers.h"],
    visibility = ["//frontend:__subpackages__"],
    deps = [
        "//frontend:node_context",
        "//frontend/file",
        "//frontend/ops",
        "//ir:elementary",
        "//ir:fold",
        "//ir:math",
        "//runtime:routines",
        "//support:errors",
    ],
)

cc_test(
    name = "signal_test",
    srcs = ["numerical_operators_test.cc"],
    deps = [
        "//frontend:import",
        "//frontend:testing",
        "//ir:evaluate",
        "@deps//:gtest_main",
    ],
)
