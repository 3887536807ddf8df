cc_library(
    name = "shapes",
    srcs = ["shapes.cc"],
    hdrs = ["shapes.h"],
    visibility = ["//frontend:__subpackages__"],
    deps = [
        "//frontend:faults",
        "//ir:builder",
        "//ir:error",
    ],
)

cc_library(
    name = "indices",
    srcs = ["indices.cc"],
    hdrs = ["indices.h"],
    visibility = ["//frontend:__subpackages__"],
    deps = [
        ":shapes",
        "//frontend:faults",
        "//ir:builder",
        "//ir:error",
        "//ir:fold",
        "//ir:math",
    ],
)

cc_library(
    name = "convert",
    srcs = ["convert.cc"],
    hdrs = ["convert.h"],
    visibility = ["//frontend:__pkg__"],
    deps = [
        ":layers",
        "//frontend:node_context",
        "//frontend:tensor_proto",
        "//ir:error",
        "//ir:math",
        "//ir:quote",
    ],
)

cc_library(
    name = "numerical",
    srcs = [
        "accumulate.cc",
        "lines.h",
        "random.cc",
        "signal.cc",
    ],
    hdrs = ["numerical.h"],
    visibility = ["//frontend:__pkg__"],
    deps = [
        ":indices",
        ":shapes",
        "//frontend:node_context",
        "//frontend:tensor_proto",
        "//ir:builder",
        "//ir:elementary",
        "//ir:error",
        "//ir:fold",
        "//ir:math",
        "//runtime:routines",
    ],
)

cc_library(
    name = "named_activations",
    srcs = ["named_activations.cc"],
    hdrs = ["named_activations.h"],
    deps = [
        "//frontend:faults",
        "//frontend:node_context",
        "//ir:elementary",
        "//ir:error",
        "//ir:math",
        "//ir:quote",
    ],
)

cc_library(
    name = "pointwise",
    srcs = [
        "arithmetic.cc",
        "rectifiers.cc",
    ],
    hdrs = ["pointwise.h"],
    visibility = ["//frontend:__pkg__"],
    deps = [
        ":importers",
        ":layers",
        ":named_activations",
        ":shapes",
        "//frontend:node_context",
        "//ir:elementary",
        "//ir:error",
        "//ir:fold",
        "//ir:math",
        "//ir:quote",
    ],
)

cc_library(
    name = "withdrawn",
    srcs = ["withdrawn.cc"],
    hdrs = ["withdrawn.h"],
    visibility = ["//frontend:__pkg__"],
    deps = [
        ":importers",
        ":indices",
        ":layers",
        ":named_activations",
        ":shapes",
        "//frontend:node_context",
    ],
)

cc_library(
    name = "quantized",
    srcs = [
        "dequantize_packed.cc",
        "gather_quantized.cc",
        "matmul_nbits.cc",
        "qlinear.cc",
        "quantization.cc",
        "quantize.cc",
        "quantized_products.cc",
    ],
    hdrs = [
        "quantization.h",
        "quantized.h",
    ],
    visibility = ["//frontend:__pkg__"],
    deps = [
        ":convert",
        ":importers",
        ":indices",
        ":layers",
        ":shapes",
        "//frontend:node_context",
        "//frontend:tensor_proto",
        "//ir:builder",
        "//ir:error",
        "//ir:math",
    ],
)

cc_library(
    name = "late_rank",
    srcs = ["late_rank.cc"],
    hdrs = ["late_rank.h"],
    visibility = ["//frontend:__pkg__"],
    deps = [
        ":indices",
        ":shapes",
        "//frontend:faults",
        "//frontend:onnx_value",
        "//ir:builder",
        "//runtime:interface",
    ],
)

cc_library(
    name = "branches",
    srcs = ["branches.cc"],
    hdrs = ["branches.h"],
    visibility = ["//frontend:__pkg__"],
    deps = [
        ":build_loop",
        ":late_rank",
        "//frontend:faults",
        "//frontend:premises",
        "//ir:fold",
        "//ir:math",
        "//ir:shape_search",
    ],
)

cc_library(
    name = "build_loop",
    srcs = [
        "build_loop.cc",
        "merge.cc",
    ],
    hdrs = [
        "build_loop.h",
        "merge.h",
    ],
    deps = [
        ":late_rank",
        ":shapes",
        "//frontend:faults",
        "//frontend:onnx_value",
        "//ir:builder",
        "//ir:error",
        "//ir:fold",
    ],
)

cc_library(
    name = "layers",
    srcs = ["layers.cc"],
    hdrs = ["layers.h"],
    visibility = ["//frontend:__subpackages__"],
    deps = [
        ":indices",
        "//frontend:node_context",
        "//frontend:tensor_proto",
        "//ir:error",
        "//ir:math",
        "//ir:quote",
    ],
)

cc_library(
    name = "heads",
    srcs = ["heads.cc"],
    hdrs = ["heads.h"],
    deps = [
        ":layers",
        ":shapes",
        "//ir:builder",
    ],
)

cc_library(
    name = "sampling",
    srcs = ["sampling.cc"],
    hdrs = ["sampling.h"],
    deps = [
        ":indices",
        ":layers",
        ":shapes",
        "//ir:math",
    ],
)

cc_library(
    name = "network",
    srcs = [
        "attention.cc",
        "blocks.cc",
        "conv_transpose.cc",
        "einsum.cc",
        "grids.cc",
        "norms.cc",
        "optimizers.cc",
        "positions.cc",
        "regions.cc",
        "standardize.cc",
    ],
    hdrs = ["network.h"],
    visibility = ["//frontend:__pkg__"],
    deps = [
        ":build_loop",
        ":heads",
        ":importers",
        ":indices",
        ":layers",
        ":sampling",
        ":shapes",
        "//frontend:faults",
        "//frontend:node_context",
        "//frontend:tensor_proto",
        "//ir:error",
        "//ir:math",
        "//ir:quote",
    ],
)

cc_library(
    name = "control",
    srcs = [
        "if.cc",
        "loop.cc",
        "recurrent.cc",
        "recurrent_activations.cc",
        "recurrent_activations.h",
    ],
    hdrs = ["control.h"],
    visibility = ["//frontend:__pkg__"],
    deps = [
        ":branches",
        ":build_loop",
        ":indices",
        ":late_rank",
        ":layers",
        ":named_activations",
        ":quantized",
        ":shapes",
        "//frontend:faults",
        "//frontend:node_context",
        "//ir:elementary",
        "//ir:error",
        "//ir:fold",
        "//ir:math",
        "//ir:quote",
        "@deps//:llvm",
    ],
)

cc_library(
    name = "microsoft_floats",
    srcs = [
        "microsoft/attention.cc",
        "microsoft/fused.cc",
        "microsoft/group_query_attention.cc",
        "microsoft/heads.cc",
        "microsoft/heads.h",
        "microsoft/layer_norms.cc",
        "microsoft/parts.cc",
        "microsoft/parts.h",
        "microsoft/rotary.cc",
    ],
    hdrs = ["microsoft/float_importers.h"],
    visibility = ["//frontend:__pkg__"],
    deps = [
        ":heads",
        ":importers",
        ":indices",
        ":layers",
        ":named_activations",
        ":quantized",
        ":shapes",
        "//frontend:faults",
        "//frontend:node_context",
        "//frontend:tensor_proto",
        "//ir:elementary",
        "//ir:error",
        "//ir:math",
        "//ir:quote",
    ],
)

cc_library(
    name = "sequence_parts",
    srcs = ["sequence_parts.cc"],
    hdrs = ["sequence_parts.h"],
    visibility = ["//frontend:__pkg__"],
    deps = [
        ":indices",
        ":shapes",
        "//frontend:faults",
        "//frontend:onnx_value",
        "//ir:builder",
        "//ir:error",
        "//ir:fold",
        "//runtime:interface",
    ],
)

cc_library(
    name = "importers",
    srcs = [
        "activations.cc",
        "batch_norm.cc",
        "cast.cc",
        "concat.cc",
        "constants.cc",
        "conv.cc",
        "elementwise.cc",
        "gather.cc",
        "identity.cc",
        "layer_norm.cc",
        "matmul.cc",
        "optional.cc",
        "order.cc",
        "pad.cc",
        "pool.cc",
        "pow.cc",
        "range.cc",
        "reduce.cc",
        "reshape.cc",
        "resize.cc",
        "scatter.cc",
        "select.cc",
        "sequence.cc",
        "sequence_tensor.cc",
        "slice.cc",
        "sliding.cc",
        "softmax.cc",
        "views.cc",
    ],
    hdrs = [
        "importers.h",
        "layer_norm.h",
        "optional.h",
        "reduce.h",
        "sliding.h",
    ],
    visibility = ["//frontend:__subpackages__"],
    deps = [
        ":build_loop",
        ":convert",
        ":indices",
        ":late_rank",
        ":layers",
        ":named_activations",
        ":sequence_parts",
        ":shapes",
        "//frontend:node_context",
        "//frontend:tensor_proto",
        "//ir:error",
        "//ir:fold",
        "//ir:math",
        "//ir:quote",
        "//ir:shape_search",
        "//runtime:routines",
    ],
)
