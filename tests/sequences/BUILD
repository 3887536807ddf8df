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
        "//driver:compare",
        "//driver:compile",
        "//driver:device",
        "//driver:values",
        "//frontend:import",
        "//frontend:testing",
        "//ir:evaluate",
        "//ir:verify",
        "@deps//:gtest_main",
    ],
)
