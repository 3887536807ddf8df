cc_library(
    name = "families",
    hdrs = ["families.h"],
    visibility = ["//schedule:__subpackages__"],
    deps = [
        "//schedule/families/blockwise",
        "//schedule/families/contraction",
        "//schedule/families/pointwise",
        "//schedule/families/rows",
        "//schedule/families/stencil",
        "//schedule/families/winograd",
    ],
)

cc_library(
    name = "shared",
    srcs = [
        "limits.cc",
        "limits.h",
        "panel.cc",
        "panel.h",
        "product.cc",
        "registers.cc",
        "sides.cc",
        "sizing.cc",
        "sizing.h",
    ],
    hdrs = [
        "interface.h",
        "product.h",
        "registers.h",
        "sides.h",
    ],
    visibility = ["//schedule:__subpackages__"],
    deps = [
        "//ir:dim",
        "//ir:evaluate",
        "//ir:graph",
        "//ir:sliding",
        "//schedule:guard",
        "//schedule:nest",
        "//schedule:schedule_file",
        "//schedule/halide",
        "//support:errors",
        "//targets",
        "//targets:isa",
        "@deps//:halide",
    ],
)
