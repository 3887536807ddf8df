cc_library(
    name = "blockwise",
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
        "//ir:dot",
        "//ir:graph",
        "//schedule:guard",
        "//schedule:nest",
        "//schedule/families:shared",
        "//schedule/halide",
        "//schedule/halide/repairs",
        "@deps//:halide",
    ],
)
