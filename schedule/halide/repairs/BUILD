cc_library(
    name = "repairs",
    srcs = [
        "cut_long_vectors.cc",
        "half_steps.cc",
        "pick_in_groups.cc",
        "portable_vectors.cc",
        "saturating_sums.cc",
        "skip_stage.cc",
        "spell_fma.cc",
        "squares.cc",
        "veil.cc",
        "word_dots.cc",
        "zip_in_steps.cc",
    ],
    hdrs = ["repairs.h"],
    visibility = ["//schedule:__subpackages__"],
    deps = [
        "//support:errors",
        "//targets/llvm:kernel_bitcode",
        "@deps//:halide",
    ],
)
