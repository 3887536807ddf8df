cc_library(
    name = "plan_memory",
    srcs = [
        "lifetimes.cc",
        "packing.cc",
        "plan_memory.cc",
        "upper_bounds.cc",
    ],
    hdrs = [
        "lifetimes.h",
        "packing.h",
        "plan_memory.h",
        "upper_bounds.h",
    ],
    visibility = [
        "//driver:__pkg__",
        "//targets:__pkg__",
    ],
    deps = [
        "//ir:error",
        "//ir:graph",
    ],
)

cc_test(
    name = "plan_memory_test",
    size = "small",
    srcs = [
        "plan_memory_random_test.cc",
        "plan_memory_test.cc",
    ],
    deps = [
        ":plan_memory",
        "//ir:text",
        "@deps//:gtest_main",
    ],
)

cc_library(
    name = "learn_from_checks",
    srcs = ["learn_from_checks.cc"],
    hdrs = ["learn_from_checks.h"],
    deps = [
        "//ir:error",
        "//ir:graph",
        "//ir:rewrite",
    ],
)

cc_test(
    name = "learn_from_checks_test",
    size = "small",
    srcs = ["learn_from_checks_test.cc"],
    deps = [
        ":learn_from_checks",
        "//ir:error",
        "//ir:evaluate",
        "//ir:text",
        "//ir:verify",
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
        "//ir:graph",
        "//ir:rewrite",
    ],
)

cc_library(
    name = "patterns",
    hdrs = ["patterns.h"],
    deps = ["//ir:graph"],
)

cc_library(
    name = "narrow_products",
    srcs = ["narrow_products.cc"],
    hdrs = ["narrow_products.h"],
    deps = [
        ":groups",
        ":patterns",
        "//ir:evaluate",
        "//ir:fold",
        "//ir:graph",
        "//ir:integer_unit",
        "//ir:rewrite",
    ],
)

cc_library(
    name = "use_quads",
    srcs = ["use_quads.cc"],
    hdrs = ["use_quads.h"],
    implementation_deps = [
        ":patterns",
        "//ir:evaluate",
        "//ir:fold",
        "//ir:rewrite",
        "//ir:sliding",
    ],
    visibility = ["//schedule:__pkg__"],
    deps = [
        "//ir:graph",
        "//ir:integer_unit",
    ],
)

cc_library(
    name = "skip_zero_points",
    srcs = ["skip_zero_points.cc"],
    hdrs = ["skip_zero_points.h"],
    deps = [
        ":patterns",
        "//ir:fold",
        "//ir:graph",
        "//ir:rewrite",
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
        ":narrow_products",
        ":settle_operands",
        ":skip_zero_points",
        ":tile_attention",
        ":use_quads",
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
    visibility = ["//schedule:__pkg__"],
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
    implementation_deps = [
        ":append_in_place",
        ":compute_in_bands",
        ":flush_denormals",
        ":fuse",
        ":hoist",
        ":layout",
        ":learn_from_checks",
        ":lower_copies",
        ":narrow_products",
        ":settle_operands",
        ":skip_zero_points",
        ":tile_attention",
        ":use_quads",
        ":use_winograd",
        "//ir:error",
        "//ir:rewrite",
        "//ir:verify",
    ],
    visibility = [
        "//driver:__pkg__",
        "//schedule:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//ir:graph",
        "//ir:integer_unit",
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
        "//ir:graph",
        "//ir:text",
        "//ir:verify",
        "//ir:winograd",
        "@deps//:gtest_main",
    ],
)

cc_library(
    name = "memory_map",
    srcs = ["memory_map.cc"],
    hdrs = ["memory_map.h"],
    visibility = ["//driver:__pkg__"],
    deps = [
        ":plan_memory",
        "//ir:graph",
    ],
)
