cc_library(
    name = "first_difference",
    hdrs = ["first_difference.h"],
    visibility = ["//tests:__subpackages__"],
    deps = ["//ir:graph"],
)
