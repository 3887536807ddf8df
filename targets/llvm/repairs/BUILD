cc_library(
    name = "repairs",
    srcs = [
        "alignments.cc",
        "emulate_fma.cc",
        "keep_order.cc",
        "look_ups.cc",
        "minimum_and_maximum.cc",
        "plain_vectors.cc",
        "prefetch_hints.cc",
        "restore_fma.cc",
        "restore_halves.cc",
        "sink_splats.cc",
        "split_choices.cc",
    ],
    hdrs = ["repairs.h"],
    visibility = ["//targets:__subpackages__"],
    deps = [
        "//support:errors",
        "//targets:isa",
        "//targets/llvm:kernel_bitcode",
        "@deps//:llvm",
    ],
)
