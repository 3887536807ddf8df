cc_library(
    name = "repairs",
    srcs = [
        "alignments.cc",
        "branch_around_floats.cc",
        "emulate_fma.cc",
        "look_ups.cc",
        "minimum_and_maximum.cc",
        "passes_turned_off.cc",
        "plain_vectors.cc",
        "prefetch_hints.cc",
        "restore_fma.cc",
        "restore_halves.cc",
        "sink_splats.cc",
        "split_choices.cc",
    ],
    hdrs = [
        "llvm_option.h",
        "repairs.h",
    ],
    visibility = ["//targets:__subpackages__"],
    deps = [
        "//support:errors",
        "//targets:isa",
        "//targets/llvm:kernel_bitcode",
        "@deps//:llvm",
    ],
)
