cc_library(
    name = "elementwise",
    srcs = [
        "activations.cc",
        "arithmetic.cc",
        "cast.cc",
        "convert.cc",
        "elementwise.cc",
        "optimizers.cc",
        "pow.cc",
        "rectifiers.cc",
    ],
    hdrs = [
        "convert.h",
        "importers.h",
    ],
    visibility = ["//frontend:__subpackages__"],
    deps = [
        "//frontend:node_context",
        "//frontend/file",
        "//frontend/ops",
        "//ir:elementary",
        "//ir:fold",
        "//ir:math",
        "//support:errors",
    ],
)
