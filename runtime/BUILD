load("//toolchains:architectures.bzl", "ARCHITECTURES")
load("//toolchains:cross.bzl", "cross_bitcode", "cross_test")

exports_files(["sylvite.h"])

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
        "//driver:__pkg__",
        "//targets:__pkg__",
    ],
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
)

cc_library(
    name = "call",
    srcs = [
        "arguments.cc",
        "call.cc",
    ],
    hdrs = [
        "arguments.h",
        "call.h",
        "float_mode.h",
    ],
    deps = [
        ":cpu",
        ":ports",
    ],
)

# What ships inside every model.
[
    cross_bitcode(
        name = "runtime_" + arch,
        srcs = [
            "arguments.cc",
            "call.cc",
            "cpu.cc",
            "memory.cc",
        ],
        arch = arch,
        visibility = ["//driver:__pkg__"],
        deps = [
            ":call",
            ":memory",
        ],
    )
    for arch in ARCHITECTURES
]

cc_test(
    name = "runtime_test",
    size = "small",
    srcs = [
        "call_test.cc",
        "memory_test.cc",
    ],
    deps = [
        ":call",
        ":memory",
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
    for arch in ("aarch64", "riscv64")
]
