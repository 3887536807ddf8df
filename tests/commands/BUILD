cc_library(
    name = "sylvite_process",
    testonly = True,
    srcs = ["sylvite_process.cc"],
    hdrs = ["sylvite_process.h"],
    data = ["//driver:sylvite"],
    visibility = ["//tests:__subpackages__"],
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
