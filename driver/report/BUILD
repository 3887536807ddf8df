cc_library(
    name = "outline",
    srcs = ["outline.cc"],
    hdrs = ["outline.h"],
    visibility = ["//driver:__subpackages__"],
    deps = [
        "//ir:dim",
        "//ir/memory",
        "//ir/passes:remarks",
        "//schedule",
    ],
)

cc_library(
    name = "report",
    srcs = [
        "page.cc",
        "text.cc",
    ],
    hdrs = [
        "page.h",
        "text.h",
    ],
    visibility = ["//driver:__subpackages__"],
    deps = [
        ":outline",
        "//driver",
        "//support:errors",
        "@deps//:llvm",
    ],
)
