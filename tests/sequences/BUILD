cc_test(
    name = "sequences_test",
    timeout = "long",
    srcs = [
        "harness.cc",
        "harness.h",
        "operators_test.cc",
        "ports_test.cc",
    ],
    shard_count = 2,
    deps = [
        "//driver",
        "//driver/data",
        "//driver/execute",
        "//frontend:import",
        "//frontend:testing",
        "//ir:evaluate",
        "//ir:verify",
        "@deps//:gtest_main",
    ],
)
