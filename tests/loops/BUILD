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
