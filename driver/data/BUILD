cc_library(
    name = "data",
    srcs = [
        "compare.cc",
        "npy.cc",
        "tensor_files.cc",
        "values.cc",
    ],
    hdrs = [
        "compare.h",
        "npy.h",
        "tensor_files.h",
        "values.h",
    ],
    visibility = [
        "//driver:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//frontend/file",
        "//ir:evaluate",
        "//ir:graph",
        "//runtime:interface",
        "//support:errors",
        "//support:system",
        "//targets/library:signature",
        "@deps//:llvm",
        "@deps//:miniz",
    ],
)

cc_test(
    name = "data_test",
    srcs = [
        "compare_test.cc",
        "npy_test.cc",
    ],
    deps = [
        ":data",
        "//frontend/file",
        "//support:errors",
        "@deps//:gtest_main",
        "@deps//:llvm",
    ],
)
