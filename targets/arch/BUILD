cc_library(
    name = "vector_work",
    srcs = ["vector_work.cc"],
    hdrs = ["vector_work.h"],
    copts = ["-fno-sanitize=all"],
    target_compatible_with = ["//toolchains:is_host"],
    visibility = ["//driver:__subpackages__"],
)

cc_library(
    name = "arch",
    srcs = [
        "aarch64.cc",
        "armv7.cc",
        "cortex_m.cc",
        "riscv32.cc",
        "riscv64.cc",
        "x86_64.cc",
    ],
    hdrs = ["architectures.h"],
    visibility = [
        "//driver:__subpackages__",
        "//targets:__subpackages__",
    ],
    deps = [
        "//support:errors",
        "//targets:isa",
        "//targets/llvm:kernel_bitcode",
        "//targets/llvm/repairs",
        "@deps//:llvm",
    ],
)

cc_test(
    name = "arch_test",
    srcs = ["vector_work_test.cc"],
    deps = [
        ":vector_work",
        "@deps//:gtest_main",
    ],
)
