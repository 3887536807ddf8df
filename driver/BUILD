load("//toolchains:architectures.bzl", "ARCHITECTURES")

TESTS = [
    "//benchmarks:__subpackages__",
    "//schedule:__subpackages__",
    "//tests:__subpackages__",
]

filegroup(
    name = "runtime_bitcode",
    srcs = [
        prefix + arch
        for prefix in ("//runtime:runtime_", "//runtime/os:pool_")
        for arch in ARCHITECTURES
    ],
)

cc_library(
    name = "runfiles",
    srcs = ["runfiles.cc"],
    hdrs = ["runfiles.h"],
    visibility = TESTS,
    deps = ["//ir:error"],
)

cc_library(
    name = "workers",
    srcs = ["workers.cc"],
    hdrs = ["workers.h"],
    deps = [
        ":crashes",
        "//ir:error",
        "@deps//:llvm",
    ],
)

cc_library(
    name = "kernel_cache",
    srcs = ["kernel_cache.cc"],
    hdrs = ["kernel_cache.h"],
    linkopts = ["-Wl,--build-id"],
    deps = [
        "//ir:error",
        "//targets:codegen",
        "//targets:files",
        "@deps//:llvm",
    ],
)

cc_library(
    name = "kernels",
    srcs = ["kernels.cc"],
    hdrs = ["kernels.h"],
    deps = [
        ":kernel_cache",
        ":workers",
        "//ir:error",
        "//schedule:kernels",
        "//targets:codegen",
        "//targets:files",
        "//targets:kernel_object",
    ],
)

cc_library(
    name = "compiled_model",
    hdrs = ["compiled_model.h"],
    deps = [
        "//ir:dim",
        "//targets:signature",
        "//targets:target",
    ],
)

cc_library(
    name = "profile",
    srcs = ["profile.cc"],
    hdrs = ["profile.h"],
    deps = [
        ":compiled_model",
        "//schedule:kernels",
    ],
)

cc_library(
    name = "peak",
    srcs = ["peak.cc"],
    hdrs = ["peak.h"],
    visibility = [
        "//benchmarks:__pkg__",
        "//driver/commands:__pkg__",
    ],
    deps = ["//targets:target"],
)

cc_library(
    name = "budget",
    srcs = ["budget.cc"],
    hdrs = ["budget.h"],
    deps = [
        "//ir:error",
        "//ir:graph",
        "//ir/passes:memory_map",
        "//ir/passes:plan_memory",
    ],
)

cc_library(
    name = "outline",
    srcs = ["outline.cc"],
    hdrs = ["outline.h"],
    visibility = ["//driver/commands:__pkg__"],
    deps = [
        "//ir/passes:memory_map",
        "//ir/passes:plan_memory",
        "//schedule:kernels",
    ],
)

cc_library(
    name = "compile",
    srcs = ["compile.cc"],
    hdrs = ["compile.h"],
    data = [
        ":runtime_bitcode",
        "//runtime:sylvite.h",
    ],
    visibility = TESTS + [
        "//benchmarks:__pkg__",
        "//driver/commands:__pkg__",
    ],
    deps = [
        ":budget",
        ":compiled_model",
        ":kernels",
        ":outline",
        ":profile",
        ":runfiles",
        "//ir:error",
        "//ir:graph",
        "//ir:rewrite",
        "//ir:text",
        "//ir:verify",
        "//ir/passes",
        "//ir/passes:plan_memory",
        "//schedule:kernels",
        "//schedule:schedule_file",
        "//targets:cpu_needs",
        "//targets:files",
        "//targets:library",
        "//targets:link",
        "//targets:signature",
        "//targets:target",
        "@deps//:llvm",
    ],
)

cc_library(
    name = "process",
    srcs = ["process.cc"],
    hdrs = ["process.h"],
    visibility = TESTS,
    deps = [
        "//ir:error",
        "//targets:files",
        "@deps//:llvm",
    ],
)

cc_library(
    name = "board",
    srcs = ["board.cc"],
    hdrs = ["board.h"],
    visibility = ["//driver/commands:__pkg__"],
    deps = [
        ":process",
        "//ir:error",
        "//runtime/os:protocol",
        "//targets:target",
        "@deps//:llvm",
    ],
)

cc_library(
    name = "tune",
    srcs = ["tune.cc"],
    hdrs = ["tune.h"],
    visibility = ["//driver/commands:__pkg__"],
    deps = [
        ":compiled_model",
        ":profile",
        "//schedule:schedule_file",
    ],
)

cc_test(
    name = "tune_test",
    size = "small",
    srcs = ["tune_test.cc"],
    deps = [
        ":tune",
        "@deps//:gtest_main",
    ],
)

cc_library(
    name = "device",
    srcs = ["device.cc"],
    hdrs = ["device.h"],
    data = ["//driver/work:plugin.so"] + [
        prefix + arch
        for prefix in ("//runtime/os:runner_", "//runtime/os:libc_")
        for arch in ARCHITECTURES
    ],
    visibility = TESTS + [
        "//benchmarks:__pkg__",
        "//driver/commands:__pkg__",
    ],
    deps = [
        ":board",
        ":compiled_model",
        ":process",
        ":runfiles",
        "//ir:error",
        "//ir:graph",
        "//ir:quote",
        "//runtime:interface",
        "//runtime/os:protocol",
        "//targets:cpu_needs",
        "//targets:files",
        "//targets:link",
        "//targets:target",
        "@deps//:llvm",
    ],
)

cc_test(
    name = "workers_test",
    size = "small",
    srcs = ["workers_test.cc"],
    deps = [
        ":workers",
        "//ir:error",
        "@deps//:gtest_main",
        "@deps//:llvm",
    ],
)

cc_test(
    name = "kernel_cache_test",
    size = "small",
    srcs = ["kernel_cache_test.cc"],
    deps = [
        ":kernel_cache",
        "//targets:files",
        "@deps//:gtest_main",
    ],
)

cc_test(
    name = "device_test",
    srcs = ["device_test.cc"],
    data = [":runtime_bitcode"],
    deps = [
        ":device",
        ":runfiles",
        "//targets:library",
        "@deps//:gtest_main",
        "@deps//:llvm",
    ],
)

cc_test(
    name = "kernels_test",
    size = "small",
    srcs = ["kernels_test.cc"],
    deps = [
        ":kernel_cache",
        ":kernels",
        "//ir:error",
        "//targets:files",
        "@deps//:gtest_main",
    ],
)

cc_library(
    name = "npy",
    srcs = ["npy.cc"],
    hdrs = ["npy.h"],
    visibility = TESTS + ["//driver/commands:__pkg__"],
    deps = [
        "//frontend:string_tensor",
        "//frontend:tensor_proto",
        "//ir:error",
        "//ir:graph",
        "//ir:quote",
        "@deps//:llvm",
    ],
)

cc_test(
    name = "npy_test",
    size = "small",
    srcs = ["npy_test.cc"],
    deps = [
        ":npy",
        "//frontend:string_tensor",
        "//ir:error",
        "@deps//:gtest_main",
        "@deps//:llvm",
    ],
)

cc_library(
    name = "values",
    srcs = ["values.cc"],
    hdrs = ["values.h"],
    visibility = TESTS + ["//driver/commands:__pkg__"],
    deps = [
        ":npy",
        "//frontend:string_tensor",
        "//frontend:tensor_proto",
        "//ir:error",
        "//ir:graph",
        "//ir:quote",
        "//runtime:interface",
        "//targets:signature",
    ],
)

cc_library(
    name = "tensor_files",
    srcs = ["tensor_files.cc"],
    hdrs = ["tensor_files.h"],
    visibility = TESTS + ["//driver/commands:__pkg__"],
    deps = [
        ":npy",
        ":values",
        "//frontend:foreign_file",
        "//frontend:tensor_proto",
        "//ir:error",
        "//ir:graph",
        "//ir:quote",
        "//targets:c_names",
        "//targets:files",
    ],
)

cc_library(
    name = "compare",
    srcs = ["compare.cc"],
    hdrs = ["compare.h"],
    visibility = TESTS + ["//driver/commands:__pkg__"],
    deps = [
        "//frontend:string_tensor",
        "//ir:graph",
        "//ir:quote",
    ],
)

cc_test(
    name = "compare_test",
    size = "small",
    srcs = ["compare_test.cc"],
    deps = [
        ":compare",
        "@deps//:gtest_main",
    ],
)

cc_binary(
    name = "sylvite",
    srcs = ["main.cc"],
    visibility = ["//visibility:public"],
    deps = [
        ":crashes",
        ":tensor_files",
        "//driver/commands",
        "//ir:error",
        "//targets:target",
        "@deps//:cli11",
    ],
)

cc_library(
    name = "crashes",
    srcs = ["crashes.cc"],
    hdrs = ["crashes.h"],
    deps = ["@deps//:llvm"],
)

cc_test(
    name = "crashes_test",
    size = "small",
    srcs = ["crashes_test.cc"],
    deps = [
        ":crashes",
        "@deps//:gtest_main",
        "@deps//:llvm",
    ],
)
