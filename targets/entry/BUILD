cc_library(
    name = "entry",
    srcs = [
        "entry.cc",
        "exports.cc",
        "memory_code.cc",
        "memory_code.h",
        "region_code.cc",
        "region_code.h",
        "writer.cc",
        "writer.h",
    ],
    hdrs = [
        "entry.h",
        "exports.h",
        "runtime_layout.h",
    ],
    visibility = ["//targets:__subpackages__"],
    deps = [
        "//ir:dim",
        "//ir:graph",
        "//ir/memory",
        "//runtime:interface",
        "//support:errors",
        "//targets",
        "//targets/library:signature",
        "@deps//:llvm",
    ],
)
