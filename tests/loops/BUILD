cc_test(
    name = "loops_test",
    srcs = ["loops_test.cc"],
    deps = [
        "//driver:compile",
        "//driver:device",
        "//frontend:import",
        "//frontend:testing",
        "//ir:evaluate",
        "//ir:verify",
        "@deps//:gtest_main",
    ],
)
