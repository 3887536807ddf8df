cc_library(
    name = "repairs",
    srcs = [
        "emulate_fma.cc",
        "peepholes.cc",
        "plain_vectors.cc",
        "restore_fma.cc",
    ],
    hdrs = [
        "emulate_fma.h",
        "peepholes.h",
        "plain_vectors.h",
        "restore_fma.h",
    ],
    visibility = ["//targets:__subpackages__"],
    deps = [
        "//support:errors",
        "//targets/llvm:kernel_bitcode",
        "@deps//:llvm",
    ],
)
