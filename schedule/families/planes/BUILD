cc_library(
    name = "planes",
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
        "@deps//:halide",
    ],
)
