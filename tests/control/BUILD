cc_test(
    name = "control_test",
    size = "large",
    srcs = ["control_test.cc"],
    deps = [
        "//driver",
        "//driver/execute",
        "//ir:evaluate",
        "//ir:text",
        "@deps//:gtest_main",
    ],
)

cc_test(
    name = "workspace_test",
    srcs = ["workspace_test.cc"],
    linkopts = ["-ldl"],
    deps = [
        "//driver",
        "//driver/execute",
        "//ir:text",
        "@deps//:gtest_main",
    ],
)

cc_test(
    name = "long_formulas_test",
    srcs = ["long_formulas_test.cc"],
    deps = [
        "//driver",
        "//driver/execute",
        "//frontend:import",
        "//frontend:testing",
        "//ir:evaluate",
        "@deps//:gtest_main",
    ],
)
