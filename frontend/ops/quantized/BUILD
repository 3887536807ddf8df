cc_library(
    name = "quantized",
    srcs = [
        "constant_blocks.cc",
        "constant_blocks.h",
        "dequantize_packed.cc",
        "gather_quantized.cc",
        "matmul_nbits.cc",
        "qlinear.cc",
        "quantization.cc",
        "quantize.cc",
        "quantized_products.cc",
    ],
    hdrs = [
        "importers.h",
        "quantization.h",
    ],
    visibility = ["//frontend:__subpackages__"],
    deps = [
        "//frontend:faults",
        "//frontend:node_context",
        "//frontend/file",
        "//frontend/ops",
        "//frontend/ops/elementwise",
        "//frontend/ops/nn",
        "//frontend/ops/tensor",
        "//ir:block_matrix",
        "//ir:builder",
        "//ir:graph",
        "//ir:math",
        "//support:errors",
    ],
)

cc_test(
    name = "quantized_test",
    srcs = ["quantized_operators_test.cc"],
    deps = [
        "//frontend:testing",
        "//frontend/file",
        "@deps//:gtest_main",
    ],
)
