cc_library(
    name = "errors",
    hdrs = [
        "error.h",
        "quote.h",
    ],
    target_compatible_with = ["//toolchains:is_host"],
    visibility = ["//:__subpackages__"],
)

cc_library(
    name = "system",
    srcs = [
        "files.cc",
        "process.cc",
        "runfiles.cc",
    ],
    hdrs = [
        "files.h",
        "process.h",
        "runfiles.h",
    ],
    visibility = ["//:__subpackages__"],
    deps = [
        ":errors",
        "@deps//:llvm",
    ],
)
