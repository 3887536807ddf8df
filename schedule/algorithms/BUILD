# What is computed. These targets cannot see the guard or how schedules are applied.

cc_library(
    name = "scalar",
    srcs = ["scalar.cc"],
    hdrs = ["scalar.h"],
    deps = [
        "//ir:error",
        "//ir:graph",
        "//targets:kernel_bitcode",
        "@deps//:halide",
    ],
)

cc_library(
    name = "veil",
    srcs = ["veil.cc"],
    hdrs = ["veil.h"],
    visibility = ["//schedule:__pkg__"],
    deps = ["@deps//:halide"],
)

cc_library(
    name = "operands",
    srcs = ["operands.cc"],
    hdrs = ["operands.h"],
    visibility = ["//schedule:__subpackages__"],
    deps = [
        ":scalar",
        ":veil",
        "//schedule:plan",
        "@deps//:halide",
    ],
)

cc_library(
    name = "algorithms",
    srcs = [
        "contraction.cc",
        "rows.cc",
        "stencil.cc",
        "winograd.cc",
    ],
    hdrs = ["algorithms.h"],
    visibility = ["//schedule:__subpackages__"],
    deps = [
        ":operands",
        ":scalar",
        ":veil",
        "//ir:winograd",
        "@deps//:halide",
    ],
)
