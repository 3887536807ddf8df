cc_library(
    name = "pointwise",
    srcs = [
        "apply.cc",
        "nest.cc",
        "schedule.cc",
    ],
    hdrs = ["family.h"],
    visibility = ["//schedule:__subpackages__"],
    deps = [
        "//schedule:guard",
        "//schedule/families:shared",
        "//schedule/halide",
    ],
)
