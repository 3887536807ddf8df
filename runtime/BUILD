load("//toolchains:architectures.bzl", "ARCHITECTURES", "MICROCONTROLLERS")
load("//toolchains:cross.bzl", "cross_bitcode", "cross_test")
load("//toolchains:microcontroller.bzl", "bare_bitcode")

exports_files([
    "memory.cc",
    "sylvite.h",
])

cc_library(
    name = "interface",
    hdrs = ["sylvite.h"],
    visibility = ["//visibility:public"],
)

cc_library(
    name = "cpu",
    srcs = ["cpu.cc"],
    hdrs = ["cpu.h"],
    visibility = [
        "//driver:__subpackages__",
        "//targets:__subpackages__",
    ],
    deps = ["//runtime/arch"],
)

cc_library(
    name = "ports",
    hdrs = ["ports.h"],
    visibility = ["//runtime/os:__pkg__"],
    deps = [":interface"],
)

cc_library(
    name = "memory",
    srcs = ["memory.cc"],
    hdrs = ["memory.h"],
    visibility = ["//runtime/os:__pkg__"],
    deps = ["//runtime/arch"],
)

cc_library(
    name = "call",
    srcs = [
        "arena.cc",
        "arguments.cc",
        "call.cc",
    ],
    hdrs = [
        "arena.h",
        "arguments.h",
        "call.h",
        "float_mode.h",
    ],
    deps = [
        ":cpu",
        ":interface",
        ":ports",
        "//runtime/arch",
    ],
)

ROUTINES = [
    "routines/accumulate.cc",
    "routines/determinant.cc",
    "routines/fourier.cc",
    "routines/random.cc",
    "routines/find.cc",
    "routines/least.cc",
    "routines/remainder.cc",
    "routines/scatter.cc",
    "routines/sort.h",
    "routines/suppress.cc",
    "routines/unique.cc",
]

cc_library(
    name = "routines",
    srcs = ROUTINES,
    hdrs = ["routines.h"],
    visibility = [
        "//frontend:__subpackages__",
        "//ir:__subpackages__",
    ],
)

TEXT_AND_ML_ROUTINES = [
    "routines/couple.cc",
    "routines/look_up.cc",
    "routines/number_text.cc",
    "routines/text.cc",
    "routines/text_row.h",
    "routines/trees.cc",
]

cc_library(
    name = "text_and_ml_routines",
    srcs = TEXT_AND_ML_ROUTINES,
    hdrs = [
        "ml_routines.h",
        "text_routines.h",
    ],
    visibility = [
        "//frontend:__subpackages__",
        "//ir:__pkg__",
    ],
)

cc_test(
    name = "routines_test",
    size = "small",
    srcs = ["routines_test.cc"],
    deps = [
        ":routines",
        "@deps//:gtest_main",
    ],
)

BITCODE_RULES = {arch: cross_bitcode for arch in ARCHITECTURES} | {arch: bare_bitcode for arch in MICROCONTROLLERS}

# The arithmetic that a 32-bit CPU may lack.
[
    BITCODE_RULES[arch](
        name = "helpers_" + arch,
        srcs = ["//runtime/arch:helpers.cc"],
        arch = arch,
        visibility = ["//driver:__subpackages__"],
        deps = ["//runtime/helpers"],
    )
    for arch in ["armv7"] + MICROCONTROLLERS.keys()
]

# What ships inside every model.
[
    BITCODE_RULES[arch](
        name = "runtime_" + arch,
        srcs = [
            "arena.cc",
            "arguments.cc",
            "call.cc",
            "cpu.cc",
            "layout.cc",
            "memory.cc",
        ] + ROUTINES + TEXT_AND_ML_ROUTINES,
        arch = arch,
        visibility = ["//driver:__subpackages__"],
        deps = [
            ":call",
            ":memory",
            ":routines",
            ":text_and_ml_routines",
        ],
    )
    for arch in BITCODE_RULES
]

cc_test(
    name = "runtime_test",
    size = "small",
    srcs = [
        "arena_test.cc",
        "call_test.cc",
        "memory_test.cc",
    ],
    deps = [
        ":call",
        ":cpu",
        ":interface",
        ":memory",
        "//runtime/arch",
        "@deps//:gtest_main",
    ],
)

[
    cross_test(
        name = "runtime_test_" + arch,
        size = "small",
        arch = arch,
        test = ":runtime_test",
    )
    for arch in ("aarch64", "armv7", "riscv64")
]
