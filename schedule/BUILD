# The only part of the project that uses Halide.

cc_library(
    name = "guard",
    srcs = ["guard.cc"],
    hdrs = ["guard.h"],
    visibility = ["//schedule:__subpackages__"],
    deps = [
        ":nest",
        "//ir:dim",
        "@deps//:halide",
    ],
)

cc_library(
    name = "nest",
    srcs = [
        "nest.cc",
        "nest_builder.cc",
        "plan.cc",
        "settings.cc",
        "sweep.cc",
    ],
    hdrs = [
        "nest.h",
        "nest_builder.h",
        "plan.h",
        "settings.h",
        "sweep.h",
    ],
    visibility = ["//schedule:__subpackages__"],
    deps = [
        "//ir:dot",
        "//ir:graph",
        "//ir:strided",
        "//ir/passes:groups",
        "//support:errors",
    ],
)

cc_library(
    name = "schedule_file",
    srcs = ["schedule_file.cc"],
    hdrs = [
        "schedule_file.h",
        "thrift.h",
    ],
    visibility = [
        "//driver:__subpackages__",
        "//schedule:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//support:errors",
        "//targets",
        "@deps//:llvm",
    ],
)

cc_library(
    name = "schedule",
    srcs = [
        "design.cc",
        "design.h",
        "isolated.cc",
        "isolated.h",
        "kernels.cc",
        "overwrite.cc",
        "overwrite.h",
        "packed_tables.cc",
        "packed_tables.h",
    ],
    hdrs = ["kernels.h"],
    visibility = [
        "//driver:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        ":nest",
        ":schedule_file",
        "//ir:graph",
        "//ir:rewrite",
        "//ir:text",
        "//schedule/families",
        "//schedule/families:shared",
        "//schedule/halide:bitcode",
        "//support:errors",
        "//targets",
        "@deps//:llvm",
    ],
)

cc_test(
    name = "schedule_test",
    srcs = [
        "kernels_test.cc",
        "schedule_file_test.cc",
    ],
    deps = [
        ":schedule",
        ":schedule_file",
        "//ir:text",
        "//ir:verify",
        "//ir/passes",
        "//support:errors",
        "@deps//:gtest_main",
    ],
)
