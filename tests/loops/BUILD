cc_test(
    name = "loops_test",
    srcs = ["loops_test.cc"],
    deps = [
        "//driver",
        "//driver/execute",
        "//frontend:import",
        "//frontend:testing",
        "//ir:evaluate",
        "//ir:verify",
        "@deps//:gtest_main",
    ],
)

cc_test(
    name = "linear_time_test",
    srcs = ["linear_time_test.cc"],
    deps = [
        "//driver",
        "//driver/execute",
        "//frontend:import",
        "//frontend:testing",
        "//ir:evaluate",
        "@deps//:gtest_main",
    ],
)
