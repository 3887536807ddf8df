# How it is computed.

cc_library(
    name = "schedule",
    srcs = ["schedule.cc"],
    hdrs = ["schedule.h"],
    visibility = ["//schedule:__subpackages__"],
    deps = ["//schedule:nest"],
)

cc_library(
    name = "defaults",
    srcs = ["defaults.cc"],
    hdrs = ["defaults.h"],
    visibility = ["//schedule:__subpackages__"],
    deps = [
        ":schedule",
        "//ir:error",
        "//schedule:nest",
        "//targets:target",
    ],
)

cc_library(
    name = "apply",
    srcs = ["apply.cc"],
    hdrs = ["apply.h"],
    visibility = ["//schedule:__subpackages__"],
    deps = [
        ":schedule",
        "//schedule:guard",
        "//schedule/algorithms",
        "@deps//:halide",
    ],
)
