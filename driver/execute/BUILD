load("//toolchains:architectures.bzl", "ARCHITECTURES", "MICROCONTROLLERS")

# QEMU loads the plugin, and has no sanitizer's runtime.
UNSANITIZED = ["-fno-sanitize=all"]

cc_library(
    name = "execute",
    srcs = [
        "board.cc",
        "device.cc",
        "firmware.cc",
        "firmware.h",
        "peak.cc",
        "profile.cc",
        "qemu.cc",
        "qemu.h",
        "tune.cc",
    ],
    hdrs = [
        "board.h",
        "device.h",
        "peak.h",
        "profile.h",
        "tune.h",
    ],
    data = [":work_plugin.so"] + [
        prefix + arch
        for prefix in ("//runtime/os:runner_", "//runtime/os:libc_")
        for arch in ARCHITECTURES
    ] + ["//runtime/os:runner_" + arch for arch in MICROCONTROLLERS],
    visibility = [
        "//benchmarks:__subpackages__",
        "//driver:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//driver:compiled_model",
        "//ir:graph",
        "//runtime:cpu",
        "//runtime:interface",
        "//runtime/os:protocol",
        "//schedule",
        "//schedule:schedule_file",
        "//support:errors",
        "//support:system",
        "//targets",
        "//targets/arch",
        "//targets/library",
        "//targets/library:signature",
        "@deps//:llvm",
    ],
)

cc_test(
    name = "execute_test",
    srcs = [
        "device_test.cc",
        "tune_test.cc",
    ],
    data = ["//driver:runtime_bitcode"],
    deps = [
        ":execute",
        "//support:system",
        "//targets/library",
        "@deps//:gtest_main",
        "@deps//:llvm",
    ],
)

cc_binary(
    name = "work_plugin.so",
    srcs = [
        "qemu_plugin.h",
        "work_plugin.cc",
    ],
    copts = UNSANITIZED,
    linkopts = UNSANITIZED,
    linkshared = True,
    deps = [
        "//runtime/os:protocol",
        "//targets/arch:vector_work",
    ],
)
