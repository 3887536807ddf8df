cc_library(
    name = "suite",
    testonly = True,
    srcs = ["suite.cc"],
    hdrs = ["suite.h"],
    data = ["known_failures.txt"],
    deps = [
        "//targets:files",
        "//tests/commands:sylvite_process",
        "@deps//:llvm",
        "@deps//:onnx_test_data",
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
        "//targets:target",
        "@deps//:llvm",
    ],
)
