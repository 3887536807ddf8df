load("//toolchains:architectures.bzl", "ARCHITECTURES", "MICROCONTROLLERS")
load("//toolchains:cross.bzl", "cross_archive", "cross_bitcode", "cross_libc", "cross_test")
load("//toolchains:microcontroller.bzl", "bare_archive")

cc_library(
    name = "pool_interface",
    hdrs = ["pool.h"],
    deps = ["//runtime:interface"],
)

cc_library(
    name = "pool",
    srcs = ["pool.cc"],
    linkopts = ["-pthread"],
    deps = [
        ":pool_interface",
        "//runtime/arch",
    ],
)

# The host only lints it.
cc_library(
    name = "interrupt",
    srcs = ["interrupt.cc"],
    deps = ["//runtime:interface"],
)

cc_library(
    name = "protocol",
    hdrs = ["protocol.h"],
    visibility = ["//driver:__subpackages__"],
)

cc_library(
    name = "runner",
    srcs = [
        "linux.cc",
        "machine.h",
        "runner.cc",
    ],
    # The host only lints it, and must keep to the flags of its precompiled header.
    copts = select({
        "//toolchains:is_host": [],
        "//conditions:default": [
            "-fno-exceptions",
            "-fno-rtti",
        ],
    }),
    deps = [
        ":pool_interface",
        ":protocol",
        "//runtime:interface",
        "//runtime:ports",
    ],
)

[
    bare_archive(
        name = "runner_" + arch,
        srcs = [
            "machine.h",
            "runner.cc",
            "//runtime:memory.cc",
            "//runtime/arch:board.cc",
            "//runtime/arch:helpers.cc",
        ],
        arch = arch,
        visibility = ["//driver:__subpackages__"],
        deps = [
            ":protocol",
            "//runtime:memory",
            "//runtime:ports",
            "//runtime/helpers",
        ],
    )
    for arch in MICROCONTROLLERS
]

[
    (
        cross_bitcode(
            name = "pool_" + arch,
            srcs = [
                "interrupt.cc",
                "pool.cc",
            ],
            arch = arch,
            visibility = ["//driver:__subpackages__"],
            deps = [
                ":pool_interface",
                "//runtime:interface",
                "//runtime/arch",
            ],
        ),
        cross_archive(
            name = "runner_" + arch,
            arch = arch,
            visibility = ["//driver:__subpackages__"],
            deps = [":runner"],
        ),
        cross_libc(
            name = "libc_" + arch,
            arch = arch,
            visibility = ["//driver:__subpackages__"],
        ),
    )
    for arch in ARCHITECTURES
]

cc_test(
    name = "pool_test",
    size = "small",
    srcs = ["pool_test.cc"],
    deps = [
        ":pool",
        ":pool_interface",
        "@deps//:gtest_main",
    ],
)

[
    cross_test(
        name = "pool_test_" + arch,
        size = "small",
        arch = arch,
        test = ":pool_test",
    )
    for arch in ("aarch64", "armv7", "riscv64")
]
