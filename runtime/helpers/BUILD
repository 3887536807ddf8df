cc_library(
    name = "helpers",
    hdrs = [
        "division.h",
        "soft_float.h",
    ],
    visibility = ["//runtime:__subpackages__"],
)

cc_test(
    name = "soft_float_test",
    size = "small",
    srcs = ["soft_float_test.cc"],
    deps = [
        ":helpers",
        "@deps//:gtest_main",
    ],
)
