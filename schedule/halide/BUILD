cc_library(
    name = "bitcode",
    srcs = [
        "bitcode.cc",
        "prefetch.cc",
        "prefetch.h",
    ],
    hdrs = ["bitcode.h"],
    visibility = ["//schedule:__subpackages__"],
    deps = [
        ":halide",
        "//schedule:nest",
        "//schedule/families",
        "//schedule/halide/repairs",
        "//support:errors",
        "//targets:isa",
        "//targets/llvm:kernel_bitcode",
        "@deps//:halide",
    ],
)

cc_library(
    name = "halide",
    srcs = [
        "calling_convention.cc",
        "halves.cc",
        "halves.h",
        "operands.cc",
        "scalar.cc",
    ],
    hdrs = [
        "calling_convention.h",
        "operands.h",
        "scalar.h",
        "scheduled.h",
    ],
    visibility = ["//schedule:__subpackages__"],
    deps = [
        "//ir:graph",
        "//schedule:nest",
        "//schedule/halide/repairs",
        "//support:errors",
        "//targets:isa",
        "//targets/llvm:kernel_bitcode",
        "@deps//:halide",
    ],
)
