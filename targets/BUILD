USERS = [
    "//driver:__subpackages__",
    "//tests:__subpackages__",
]

cc_library(
    name = "target",
    srcs = ["target.cc"],
    hdrs = ["target.h"],
    target_compatible_with = ["//toolchains:is_host"],
    visibility = [
        "//driver:__subpackages__",
        "//schedule:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = ["//ir:integer_unit"],
)

cc_library(
    name = "codegen",
    srcs = [
        "codegen.cc",
        "stack_depth.cc",
        "stack_depth.h",
    ],
    hdrs = ["codegen.h"],
    visibility = USERS,
    deps = [
        ":target",
        "//ir:error",
        "@deps//:llvm",
    ],
)

cc_library(
    name = "files",
    srcs = ["files.cc"],
    hdrs = ["files.h"],
    visibility = USERS,
    deps = [
        "//ir:error",
        "@deps//:llvm",
    ],
)

cc_library(
    name = "c_names",
    srcs = ["c_names.cc"],
    hdrs = ["c_names.h"],
    visibility = USERS,
    deps = ["@deps//:llvm"],
)

cc_library(
    name = "signature",
    srcs = ["signature.cc"],
    hdrs = ["signature.h"],
    visibility = USERS,
    deps = [
        ":c_names",
        "//ir:error",
        "//ir:graph",
        "//runtime:interface",
    ],
)

cc_library(
    name = "cpu_needs",
    srcs = ["cpu_needs.cc"],
    hdrs = ["cpu_needs.h"],
    visibility = ["//driver:__subpackages__"],
    deps = [
        ":codegen",
        ":target",
        "//ir:error",
        "//runtime:cpu",
    ],
)

cc_library(
    name = "c_types",
    hdrs = ["c_types.h"],
    deps = [
        "//ir:error",
        "//ir:graph",
        "//runtime:interface",
    ],
)

cc_library(
    name = "header",
    srcs = ["header.cc"],
    hdrs = ["header.h"],
    deps = [
        ":c_names",
        ":c_types",
        ":signature",
        "//ir/passes:plan_memory",
        "@deps//:llvm",
    ],
)

cc_library(
    name = "entry",
    srcs = [
        "entry.cc",
        "exports.cc",
        "memory_code.cc",
        "memory_code.h",
        "region_code.cc",
        "region_code.h",
        "steps.cc",
        "steps.h",
    ],
    hdrs = [
        "entry.h",
        "exports.h",
    ],
    deps = [
        ":c_types",
        ":cpu_needs",
        ":signature",
        "//ir:error",
        "//ir:graph",
        "//ir/passes:plan_memory",
        "//runtime:call",
        "//runtime:interface",
        "@deps//:llvm",
    ],
)

cc_library(
    name = "link",
    srcs = ["link.cc"],
    hdrs = ["link.h"],
    visibility = [
        "//driver:__pkg__",
        "//tests/library:__pkg__",
    ],
    deps = [
        ":files",
        ":target",
        "//ir:error",
        "//ir/passes:plan_memory",
        "@deps//:lld",
        "@deps//:llvm",
    ],
)

cc_library(
    name = "library",
    srcs = ["library.cc"],
    hdrs = ["library.h"],
    visibility = ["//driver:__pkg__"],
    deps = [
        ":codegen",
        ":entry",
        ":header",
        ":link",
        ":signature",
        "//ir:error",
        "//ir/passes:plan_memory",
        "@deps//:llvm",
    ],
)

cc_test(
    name = "codegen_test",
    size = "small",
    srcs = ["codegen_test.cc"],
    deps = [
        ":codegen",
        "//ir:error",
        "@deps//:gtest_main",
    ],
)

cc_library(
    name = "kernel_bitcode",
    hdrs = ["kernel_bitcode.h"],
    visibility = ["//schedule:__subpackages__"],
)

cc_library(
    name = "plain_vectors",
    srcs = ["plain_vectors.cc"],
    hdrs = ["plain_vectors.h"],
    deps = [
        "//ir:error",
        "@deps//:llvm",
    ],
)

cc_library(
    name = "restore_fma",
    srcs = ["restore_fma.cc"],
    hdrs = ["restore_fma.h"],
    deps = [
        ":kernel_bitcode",
        "//ir:error",
        "@deps//:llvm",
    ],
)

cc_test(
    name = "header_test",
    size = "small",
    srcs = ["header_test.cc"],
    data = ["//runtime:sylvite.h"],
    deps = [
        ":c_names",
        ":files",
        ":header",
        "//runtime:interface",
        "@deps//:gtest_main",
    ],
)

cc_library(
    name = "emulate_fma",
    srcs = ["emulate_fma.cc"],
    hdrs = ["emulate_fma.h"],
    deps = ["@deps//:llvm"],
)

cc_library(
    name = "peepholes",
    srcs = ["peepholes.cc"],
    hdrs = ["peepholes.h"],
    deps = ["@deps//:llvm"],
)

cc_library(
    name = "kernel_object",
    srcs = ["kernel_object.cc"],
    hdrs = ["kernel_object.h"],
    visibility = USERS,
    deps = [
        ":codegen",
        ":emulate_fma",
        ":kernel_bitcode",
        ":peepholes",
        ":plain_vectors",
        ":restore_fma",
        ":target",
        "//ir:error",
        "@deps//:llvm",
    ],
)
