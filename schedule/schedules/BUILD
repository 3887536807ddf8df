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
    name = "text",
    srcs = ["text.cc"],
    hdrs = ["text.h"],
    visibility = ["//schedule:__subpackages__"],
    deps = [
        ":schedule",
        "//ir:error",
        "//ir:quote",
    ],
)

cc_library(
    name = "legality",
    srcs = ["legality.cc"],
    hdrs = ["legality.h"],
    visibility = ["//schedule:__subpackages__"],
    deps = [
        ":schedule",
        "//schedule:nest",
        "//targets:target",
    ],
)

cc_library(
    name = "neighbours",
    srcs = ["neighbours.cc"],
    hdrs = ["neighbours.h"],
    visibility = ["//schedule:__subpackages__"],
    deps = [
        ":legality",
        ":schedule",
        ":text",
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

cc_library(
    name = "thrift",
    hdrs = ["thrift.h"],
    visibility = ["//schedule:__subpackages__"],
)

cc_library(
    name = "lean",
    srcs = ["lean.cc"],
    hdrs = ["lean.h"],
    visibility = ["//schedule:__subpackages__"],
    deps = [
        ":schedule",
        ":thrift",
        "//schedule:nest",
    ],
)
