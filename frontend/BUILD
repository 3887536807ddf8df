USERS = [
    "//driver:__subpackages__",
    "//tests:__subpackages__",
]

# Only this, :model and :testing include protobuf or onnx.
cc_library(
    name = "tensor_proto",
    srcs = [
        "map_proto.cc",
        "map_proto.h",
        "tensor_proto.cc",
    ],
    hdrs = [
        "element_type.h",
        "tensor_file.h",
        "tensor_proto.h",
    ],
    visibility = USERS + ["//frontend:__subpackages__"],
    deps = [
        ":faults",
        ":foreign_file",
        ":limits",
        ":string_tensor",
        "//ir:error",
        "//ir:graph",
        "//ir:quote",
        "@deps//:libonnx",
    ],
)

cc_library(
    name = "string_tensor",
    srcs = ["string_tensor.cc"],
    hdrs = ["string_tensor.h"],
    visibility = USERS + ["//frontend:__subpackages__"],
    deps = [
        "//ir:error",
        "//ir:graph",
        "//ir:quote",
    ],
)

cc_library(
    name = "onnx_value",
    srcs = ["onnx_value.cc"],
    hdrs = [
        "loop_form.h",
        "onnx_value.h",
    ],
    visibility = ["//frontend:__subpackages__"],
    deps = ["//ir:graph"],
)

cc_library(
    name = "faults",
    srcs = ["faults.cc"],
    hdrs = ["faults.h"],
    visibility = ["//frontend:__subpackages__"],
    deps = [
        ":limits",
        "//ir:builder",
        "//ir:dim",
        "//ir:error",
        "//ir:quote",
    ],
)

cc_library(
    name = "schemas",
    srcs = ["schemas.cc"],
    hdrs = ["schemas.h"],
    visibility = ["//tests:__subpackages__"],
    deps = ["@deps//:libonnx"],
)

cc_library(
    name = "model",
    srcs = [
        "local_functions.cc",
        "local_functions.h",
        "model.cc",
        "model_file.cc",
        "model_file.h",
    ],
    hdrs = [
        "model.h",
        "model_proto.h",
    ],
    visibility = ["//tests:__subpackages__"],
    deps = [
        ":foreign_file",
        ":limits",
        ":onnx_value",
        ":schemas",
        ":tensor_proto",
        "//ir:error",
        "//ir:graph",
        "//ir:quote",
        "@deps//:libonnx",
    ],
)

cc_library(
    name = "function_body",
    srcs = ["function_body.cc"],
    hdrs = ["function_body.h"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        ":faults",
        ":model",
        ":onnx_value",
        ":schemas",
        ":tensor_proto",
        "//ir:quote",
        "@deps//:libonnx",
    ],
)

cc_library(
    name = "premises",
    srcs = ["premises.cc"],
    hdrs = ["premises.h"],
    visibility = ["//frontend:__subpackages__"],
    deps = [
        "//ir:builder",
        "//ir:fold",
    ],
)

cc_library(
    name = "node_context",
    srcs = ["node_context.cc"],
    hdrs = ["node_context.h"],
    visibility = ["//frontend:__subpackages__"],
    deps = [
        ":faults",
        ":model",
        ":onnx_value",
        ":premises",
        "//ir:builder",
        "//ir:error",
        "//ir:graph",
        "//ir:quote",
    ],
)

cc_library(
    name = "operators",
    srcs = ["operators.cc"],
    hdrs = ["operators.h"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        ":node_context",
        "//frontend/ml:importers",
        "//frontend/ops:control",
        "//frontend/ops:convert",
        "//frontend/ops:importers",
        "//frontend/ops:layers",
        "//frontend/ops:microsoft_floats",
        "//frontend/ops:network",
        "//frontend/ops:numerical",
        "//frontend/ops:pointwise",
        "//frontend/ops:quantized",
        "//frontend/ops:withdrawn",
        "//frontend/text:importers",
        "//ir:elementary",
        "//ir:math",
    ],
)

cc_library(
    name = "long_formulas",
    srcs = ["long_formulas.cc"],
    hdrs = ["long_formulas.h"],
    deps = ["//ir:builder"],
)

cc_library(
    name = "graph_walk",
    srcs = [
        "fork.cc",
        "fork.h",
        "graph_walk.cc",
        "node_order.cc",
    ],
    hdrs = [
        "graph_walk.h",
        "node_order.h",
    ],
    deps = [
        ":faults",
        ":function_body",
        ":limits",
        ":long_formulas",
        ":model",
        ":node_context",
        ":onnx_value",
        ":operators",
        "//frontend/ops:branches",
        "//frontend/ops:indices",
        "//frontend/ops:late_rank",
        "//frontend/ops:shapes",
        "//frontend/text:string_flow",
        "//frontend/text:strings",
        "//ir:builder",
        "//ir:error",
        "//ir:quote",
    ],
)

cc_library(
    name = "import",
    srcs = [
        "import.cc",
        "ports.cc",
        "ports.h",
        "specialize.cc",
        "specialize.h",
        "value_ports.cc",
        "value_ports.h",
    ],
    hdrs = ["import.h"],
    visibility = USERS + ["//frontend:__subpackages__"],
    deps = [
        ":faults",
        ":graph_walk",
        ":limits",
        ":model",
        ":string_tensor",
        "//frontend/ops:importers",
        "//frontend/ops:indices",
        "//frontend/ops:late_rank",
        "//frontend/ops:sequence_parts",
        "//frontend/text:strings",
        "//ir:builder",
        "//ir:dim",
        "//ir:error",
        "//ir:graph",
        "//ir:quote",
        "//ir:shape_search",
    ],
)

cc_library(
    name = "testing",
    testonly = True,
    srcs = ["testing.cc"],
    hdrs = ["testing.h"],
    visibility = [
        "//frontend:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        ":import",
        ":string_tensor",
        ":tensor_proto",
        "//ir:error",
        "//ir:evaluate",
        "//ir:graph",
        "//ir:verify",
        "@deps//:libonnx",
    ],
)

cc_test(
    name = "numerical_operators_test",
    srcs = [
        "numerical_operators_test.cc",
        "quantized_operators_test.cc",
    ],
    deps = [
        ":import",
        ":tensor_proto",
        ":testing",
        "//ir:evaluate",
        "@deps//:gtest_main",
    ],
)

cc_test(
    name = "tensor_file_test",
    srcs = ["tensor_file_test.cc"],
    tags = ["resources:memory:4500"],
    deps = [
        ":string_tensor",
        ":tensor_proto",
        "//ir:error",
        "@deps//:gtest_main",
        "@deps//:libonnx",
    ],
)

cc_test(
    name = "indexed_operators_test",
    srcs = ["indexed_operators_test.cc"],
    deps = [
        ":import",
        ":testing",
        "//ir:evaluate",
        "@deps//:gtest_main",
    ],
)

cc_test(
    name = "frontend_test",
    srcs = [
        "expect_node.h",
        "exported_values_test.cc",
        "graph_faults_test.cc",
        "import_test.cc",
        "microsoft_operators_test.cc",
        "model_test.cc",
        "network_operators_test.cc",
        "node_context_test.cc",
        "operator_coverage_test.cc",
        "operator_faults_test.cc",
        "operators_test.cc",
        "specialize_test.cc",
    ],
    deps = [
        ":function_body",
        ":import",
        ":node_context",
        ":operators",
        ":testing",
        "//ir:error",
        "//ir:evaluate",
        "//ir:verify",
        "@deps//:gtest_main",
        "@deps//:libonnx",
    ],
)

cc_library(
    name = "foreign_file",
    srcs = ["foreign_file.cc"],
    hdrs = ["foreign_file.h"],
    visibility = USERS,
)

cc_library(
    name = "limits",
    hdrs = ["limits.h"],
    visibility = USERS,
)
