cc_library(
    name = "isa",
    hdrs = ["isa.h"],
    target_compatible_with = ["//toolchains:is_host"],
    visibility = [
        "//schedule:__subpackages__",
        "//targets:__subpackages__",
    ],
    deps = [
        "//ir:dot",
        "//runtime/arch",
    ],
)

cc_library(
    name = "targets",
    srcs = ["target.cc"],
    hdrs = ["target.h"],
    visibility = [
        "//driver:__subpackages__",
        "//schedule:__subpackages__",
        "//targets:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        ":isa",
        "//targets/arch",
    ],
)
