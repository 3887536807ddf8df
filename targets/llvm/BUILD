cc_library(
    name = "kernel_bitcode",
    hdrs = ["kernel_bitcode.h"],
    visibility = [
        "//schedule:__subpackages__",
        "//targets:__subpackages__",
    ],
)

cc_library(
    name = "llvm",
    srcs = [
        "codegen.cc",
        "kernel_object.cc",
        "stack_depth.cc",
    ],
    hdrs = [
        "codegen.h",
        "kernel_object.h",
        "stack_depth.h",
    ],
    visibility = [
        "//driver:__subpackages__",
        "//targets:__subpackages__",
    ],
    deps = [
        ":kernel_bitcode",
        "//support:errors",
        "//targets",
        "//targets/llvm/repairs",
        "@deps//:llvm",
    ],
)

cc_test(
    name = "llvm_test",
    srcs = ["codegen_test.cc"],
    deps = [
        ":llvm",
        "//support:errors",
        "@deps//:gtest_main",
        "@deps//:llvm",
    ],
)
