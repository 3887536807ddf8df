cc_library(
    name = "data",
    srcs = [
        "compare.cc",
        "frames.cc",
        "npy.cc",
        "picture.cc",
        "tensor_files.cc",
        "values.cc",
    ],
    hdrs = [
        "compare.h",
        "frames.h",
        "npy.h",
        "picture.h",
        "tensor_files.h",
        "values.h",
    ],
    visibility = [
        "//driver:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//frontend/file",
        "//frontend/ports:camera",
        "//ir:evaluate",
        "//ir:graph",
        "//runtime:interface",
        "//support:errors",
        "//support:system",
        "//targets/library:signature",
        "@deps//:llvm",
        "@deps//:miniz",
        "@deps//:pictures",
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
