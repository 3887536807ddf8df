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
)

cc_library(
    name = "codegen",
    srcs = ["codegen.cc"],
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
