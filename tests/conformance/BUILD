load(":cases.bzl", "onnx_cases")

onnx_cases(
    name = "cases",
    testonly = True,
    target_compatible_with = ["//toolchains:is_host"],
    writer = "write_cases.py",
)

cc_library(
    name = "suite",
    testonly = True,
    srcs = ["suite.cc"],
    hdrs = ["suite.h"],
    data = [
        "known_failures.txt",
        ":cases",
    ],
    deps = [
        "//support:system",
        "//tests/commands:sylvite_process",
        "@deps//:llvm",
    ],
)

cc_test(
    name = "conformance_test",
    timeout = "eternal",
    srcs = ["conformance_test.cc"],
    shard_count = 4,
    deps = [
        ":suite",
        "@deps//:gtest_main",
    ],
)

cc_binary(
    name = "run_all",
    testonly = True,
    srcs = ["run_all.cc"],
    linkopts = ["-pthread"],
    deps = [
        ":suite",
        "//targets",
        "@deps//:llvm",
    ],
)

cc_library(
    name = "operators_page",
    testonly = True,
    srcs = ["operators_page.cc"],
    hdrs = ["operators_page.h"],
    deps = [
        ":suite",
        "//frontend:graph_walk",
        "//frontend/file",
        "//support:errors",
        "//support:system",
        "@deps//:libonnx",
    ],
)

cc_binary(
    name = "write_operators_page",
    testonly = True,
    srcs = ["write_operators_page.cc"],
    deps = [
        ":operators_page",
        "//support:system",
    ],
)

cc_test(
    name = "operators_page_test",
    size = "small",
    srcs = ["operators_page_test.cc"],
    data = ["//docs:operators.md"],
    deps = [
        ":operators_page",
        "//support:system",
        "@deps//:gtest_main",
    ],
)
