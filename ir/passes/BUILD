cc_library(
    name = "learn_from_checks",
    srcs = ["learn_from_checks.cc"],
    hdrs = ["learn_from_checks.h"],
    deps = [
        "//ir:graph",
        "//ir:rewrite",
        "//support:errors",
    ],
)

cc_test(
    name = "learn_from_checks_test",
    size = "small",
    srcs = ["learn_from_checks_test.cc"],
    deps = [
        ":learn_from_checks",
        "//ir:evaluate",
        "//ir:text",
        "//ir:verify",
        "//support:errors",
        "@deps//:gtest_main",
    ],
)

cc_library(
    name = "flush_denormals",
    srcs = ["flush_denormals.cc"],
    hdrs = ["flush_denormals.h"],
    deps = [
        "//ir:graph",
        "//ir:rewrite",
    ],
)

cc_library(
    name = "layout",
    srcs = ["layout.cc"],
    hdrs = ["layout.h"],
    deps = [
        "//ir:graph",
        "//ir:rewrite",
        "//ir:strided",
    ],
)

cc_library(
    name = "use_winograd",
    srcs = ["use_winograd.cc"],
    hdrs = ["use_winograd.h"],
    deps = [
        ":remarks",
        "//ir:dim",
        "//ir:graph",
        "//ir:rewrite",
        "//ir:winograd",
    ],
)

cc_library(
    name = "tile_attention",
    srcs = ["tile_attention.cc"],
    hdrs = ["tile_attention.h"],
    deps = [
        ":remarks",
        "//ir:graph",
        "//ir:rewrite",
    ],
)

cc_library(
    name = "remarks",
    hdrs = ["remarks.h"],
    visibility = ["//driver:__subpackages__"],
)

cc_library(
    name = "patterns",
    hdrs = ["patterns.h"],
    deps = ["//ir:graph"],
)

cc_library(
    name = "integer_products",
    srcs = [
        "byte_products.cc",
        "byte_products.h",
        "choose_products.cc",
        "integer_ranges.cc",
        "integer_ranges.h",
        "narrow_products.cc",
        "skip_zero_points.cc",
        "skip_zero_points.h",
    ],
    hdrs = [
        "choose_products.h",
        "narrow_products.h",
    ],
    deps = [
        ":groups",
        ":patterns",
        ":remarks",
        "//ir:builder",
        "//ir:dot",
        "//ir:evaluate",
        "//ir:fold",
        "//ir:graph",
        "//ir:rewrite",
        "//ir:sliding",
    ],
)

cc_library(
    name = "settle_operands",
    srcs = ["settle_operands.cc"],
    hdrs = ["settle_operands.h"],
    deps = [
        "//ir:graph",
        "//ir:rewrite",
    ],
)

cc_library(
    name = "hoist",
    srcs = ["hoist.cc"],
    hdrs = ["hoist.h"],
    deps = [
        "//ir:graph",
        "//ir:rewrite",
    ],
)

cc_library(
    name = "append_in_place",
    srcs = ["append_in_place.cc"],
    hdrs = ["append_in_place.h"],
    deps = [
        "//ir:graph",
        "//ir:rewrite",
    ],
)

cc_test(
    name = "loops_test",
    size = "small",
    srcs = ["loops_test.cc"],
    deps = [
        ":append_in_place",
        ":hoist",
        ":passes",
        "//ir:evaluate",
        "//ir:text",
        "//ir:verify",
        "@deps//:gtest_main",
    ],
)

cc_test(
    name = "products_test",
    size = "small",
    srcs = ["products_test.cc"],
    deps = [
        ":integer_products",
        ":settle_operands",
        ":tile_attention",
        ":use_winograd",
        "//ir:evaluate",
        "//ir:text",
        "//ir:verify",
        "@deps//:gtest_main",
    ],
)

cc_library(
    name = "lower_copies",
    srcs = ["lower_copies.cc"],
    hdrs = ["lower_copies.h"],
    deps = [
        ":groups",
        "//ir:graph",
        "//ir:rewrite",
        "//ir:sliding",
    ],
)

cc_library(
    name = "groups",
    srcs = ["groups.cc"],
    hdrs = ["groups.h"],
    visibility = ["//schedule:__subpackages__"],
    deps = [
        "//ir:graph",
        "//ir:sliding",
        "//ir:strided",
    ],
)

cc_test(
    name = "passes_test",
    size = "small",
    srcs = ["passes_test.cc"],
    deps = [
        ":passes",
        "//ir:evaluate",
        "//ir:text",
        "@deps//:gtest_main",
    ],
)

cc_library(
    name = "fuse",
    srcs = ["fuse.cc"],
    hdrs = ["fuse.h"],
    deps = [
        ":groups",
        "//ir:graph",
    ],
)

cc_library(
    name = "passes",
    srcs = ["passes.cc"],
    hdrs = ["passes.h"],
    visibility = [
        "//driver:__subpackages__",
        "//schedule:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        ":append_in_place",
        ":compute_in_bands",
        ":flush_denormals",
        ":fuse",
        ":hoist",
        ":integer_products",
        ":layout",
        ":learn_from_checks",
        ":lower_copies",
        ":remarks",
        ":settle_operands",
        ":tile_attention",
        ":use_winograd",
        "//ir:dot",
        "//ir:graph",
        "//ir:rewrite",
        "//ir:verify",
        "//support:errors",
    ],
)

cc_library(
    name = "compute_in_bands",
    srcs = [
        "bands.cc",
        "bands.h",
        "chains.cc",
        "chains.h",
        "compute_in_bands.cc",
    ],
    hdrs = ["compute_in_bands.h"],
    deps = [
        ":groups",
        "//ir:graph",
        "//ir:rewrite",
        "//ir:sliding",
    ],
)

cc_test(
    name = "compute_in_bands_test",
    size = "small",
    srcs = ["compute_in_bands_test.cc"],
    deps = [
        ":compute_in_bands",
        "//ir:builder",
        "//ir:evaluate",
        "//ir:text",
        "//ir:verify",
        "//ir:winograd",
        "@deps//:gtest_main",
    ],
)
