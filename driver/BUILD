load("//toolchains:architectures.bzl", "ARCHITECTURES", "MICROCONTROLLERS")

cc_library(
    name = "compiled_model",
    hdrs = ["compiled_model.h"],
    visibility = ["//driver:__subpackages__"],
    deps = [
        "//ir:dim",
        "//targets",
        "//targets/library:signature",
    ],
)

cc_library(
    name = "driver",
    srcs = [
        "budget.cc",
        "budget.h",
        "compile.cc",
        "crashes.cc",
        "kernel_cache.cc",
        "kernels.cc",
        "progress.cc",
        "workers.cc",
    ],
    hdrs = [
        "compile.h",
        "crashes.h",
        "kernel_cache.h",
        "kernels.h",
        "progress.h",
        "workers.h",
    ],
    data = [
        ":runtime_bitcode",
        "//runtime:sylvite.h",
    ],
    linkopts = [
        "-Wl,--build-id",
        "-pthread",
    ],
    visibility = [
        "//benchmarks:__subpackages__",
        "//driver:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        ":compiled_model",
        "//driver/execute",
        "//driver/report:outline",
        "//ir:graph",
        "//ir:rewrite",
        "//ir:text",
        "//ir:verify",
        "//ir/memory",
        "//ir/passes",
        "//schedule",
        "//schedule:schedule_file",
        "//support:errors",
        "//support:system",
        "//targets",
        "//targets/library",
        "//targets/library:signature",
        "//targets/llvm",
        "@deps//:llvm",
    ],
)

cc_test(
    name = "driver_test",
    srcs = [
        "crashes_test.cc",
        "kernel_cache_test.cc",
        "kernels_test.cc",
        "workers_test.cc",
    ],
    deps = [
        ":driver",
        "//support:errors",
        "//support:system",
        "@deps//:gtest_main",
        "@deps//:llvm",
    ],
)

filegroup(
    name = "runtime_bitcode",
    srcs = [
        prefix + arch
        for prefix in ("//runtime:runtime_", "//runtime/os:pool_")
        for arch in ARCHITECTURES
    ] + [
        prefix + arch
        for prefix in ("//runtime:runtime_", "//runtime:helpers_")
        for arch in MICROCONTROLLERS
    ] + ["//runtime:helpers_armv7"],
    visibility = ["//driver/execute:__pkg__"],
)

cc_binary(
    name = "sylvite",
    visibility = ["//visibility:public"],
    deps = ["//driver/commands"],
)
