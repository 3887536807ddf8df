cc_library(
    name = "stencil",
    srcs = [
        "algorithm.cc",
        "algorithm.h",
        "apply.cc",
        "nest.cc",
        "schedule.cc",
    ],
    hdrs = ["family.h"],
    visibility = ["//schedule:__subpackages__"],
    deps = [
        "//ir:sliding",
        "//schedule:guard",
        "//schedule/families:shared",
        "//schedule/halide",
        "//schedule/halide/repairs",
        "@deps//:halide",
    ],
)
