cc_library(
    name = "sylvite_process",
    testonly = True,
    srcs = ["sylvite_process.cc"],
    hdrs = ["sylvite_process.h"],
    data = ["//driver:sylvite"],
    deps = [
        "//targets:files",
        "@deps//:llvm",
    ],
)

cc_test(
    name = "commands_test",
    srcs = ["commands_test.cc"],
    deps = [
        ":sylvite_process",
        "//driver:npy",
        "//frontend:tensor_proto",
        "//frontend:testing",
        "//targets:files",
        "@deps//:gtest_main",
    ],
)

cc_test(
    name = "conformance_test",
    timeout = "long",
    srcs = ["conformance_test.cc"],
    data = [
        "known_failures.txt",
        "//docs:operators.md",
    ],
    shard_count = 4,
    deps = [
        ":sylvite_process",
        "//frontend:model",
        "//frontend:operators",
        "//targets:files",
        "@deps//:gtest_main",
        "@deps//:onnx_test_data",
    ],
)
