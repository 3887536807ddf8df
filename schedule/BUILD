# The only part of the project that uses Halide.

cc_library(
    name = "nest",
    srcs = [
        "build_nest.cc",
        "nest.cc",
    ],
    hdrs = ["nest.h"],
    visibility = ["//schedule:__subpackages__"],
    deps = [
        "//ir:error",
        "//ir:graph",
        "//ir:sliding",
        "//ir:strided",
        "//ir/passes:groups",
    ],
)

cc_library(
    name = "pack_weights",
    srcs = ["pack_weights.cc"],
    hdrs = ["pack_weights.h"],
    implementation_deps = ["//ir/passes:use_quads"],
    deps = [
        ":nest",
        "//ir:graph",
        "//ir:integer_unit",
    ],
)

cc_library(
    name = "plan",
    srcs = ["plan.cc"],
    hdrs = ["plan.h"],
    visibility = ["//schedule:__subpackages__"],
    deps = [
        ":nest",
        "//schedule/schedules:schedule",
    ],
)

cc_library(
    name = "guard",
    srcs = ["guard.cc"],
    hdrs = ["guard.h"],
    visibility = ["//schedule/schedules:__pkg__"],
    deps = [
        "//ir:dim",
        "//schedule/schedules:schedule",
        "@deps//:halide",
    ],
)

cc_library(
    name = "calling_convention",
    srcs = ["calling_convention.cc"],
    hdrs = ["calling_convention.h"],
    deps = [
        ":plan",
        "//ir:error",
        "//schedule/algorithms:operands",
        "//schedule/schedules:apply",
        "@deps//:halide",
    ],
)

cc_library(
    name = "prefetch",
    srcs = ["prefetch.cc"],
    hdrs = ["prefetch.h"],
    deps = [
        "//schedule/schedules:apply",
        "@deps//:halide",
    ],
)

cc_library(
    name = "skip_stage",
    srcs = ["skip_stage.cc"],
    hdrs = ["skip_stage.h"],
    deps = [
        "//ir:error",
        "//schedule/schedules:apply",
        "@deps//:halide",
    ],
)

cc_library(
    name = "cut_long_vectors",
    srcs = ["cut_long_vectors.cc"],
    hdrs = ["cut_long_vectors.h"],
    deps = ["@deps//:halide"],
)

cc_library(
    name = "portable_vectors",
    srcs = ["portable_vectors.cc"],
    hdrs = ["portable_vectors.h"],
    deps = ["@deps//:halide"],
)

cc_library(
    name = "quads_in_pairs",
    srcs = ["quads_in_pairs.cc"],
    hdrs = ["quads_in_pairs.h"],
    deps = [
        "//ir:error",
        "@deps//:halide",
    ],
)

cc_library(
    name = "spell_fma",
    srcs = ["spell_fma.cc"],
    hdrs = ["spell_fma.h"],
    deps = [
        "//targets:kernel_bitcode",
        "@deps//:halide",
    ],
)

cc_library(
    name = "bitcode",
    srcs = ["bitcode.cc"],
    hdrs = ["bitcode.h"],
    deps = [
        ":calling_convention",
        ":cut_long_vectors",
        ":plan",
        ":portable_vectors",
        ":prefetch",
        ":quads_in_pairs",
        ":skip_stage",
        ":spell_fma",
        "//ir:error",
        "//schedule/algorithms:veil",
        "//schedule/schedules:apply",
        "//targets:kernel_bitcode",
        "//targets:target",
        "@deps//:halide",
    ],
)

cc_library(
    name = "schedule_file",
    srcs = ["schedule_file.cc"],
    hdrs = ["schedule_file.h"],
    implementation_deps = [
        "//ir:error",
        "//ir:quote",
        "//targets:target",
        "@deps//:llvm",
    ],
    visibility = [
        "//driver:__subpackages__",
        "//tests:__subpackages__",
    ],
)

cc_library(
    name = "overwrite",
    srcs = ["overwrite.cc"],
    hdrs = ["overwrite.h"],
    deps = [
        ":nest",
        "//ir:graph",
    ],
)

cc_library(
    name = "kernels",
    srcs = ["kernels.cc"],
    hdrs = ["kernels.h"],
    implementation_deps = [
        ":bitcode",
        ":overwrite",
        ":pack_weights",
        ":plan",
        "//ir:error",
        "//ir:rewrite",
        "//ir:text",
        "//schedule/schedules:defaults",
        "//schedule/schedules:lean",
        "//schedule/schedules:legality",
        "//schedule/schedules:neighbours",
        "//schedule/schedules:text",
        "@deps//:llvm",
    ],
    visibility = [
        "//driver:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        ":schedule_file",
        "//ir:graph",
        "//schedule/schedules:thrift",
        "//targets:target",
    ],
)

cc_test(
    name = "schedule_file_test",
    size = "small",
    srcs = ["schedule_file_test.cc"],
    deps = [
        ":schedule_file",
        "//ir:error",
        "@deps//:gtest_main",
    ],
)

cc_test(
    name = "kernels_test",
    size = "small",
    srcs = ["kernels_test.cc"],
    deps = [
        ":kernels",
        "//ir:text",
        "//ir:verify",
        "//ir/passes",
        "@deps//:gtest_main",
    ],
)
