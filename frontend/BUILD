cc_library(
    name = "faults",
    srcs = ["faults.cc"],
    hdrs = [
        "faults.h",
        "limits.h",
    ],
    visibility = ["//frontend:__subpackages__"],
    deps = [
        "//ir:builder",
        "//ir:dim",
        "//support:errors",
    ],
)

cc_library(
    name = "import",
    srcs = ["import.cc"],
    hdrs = ["import.h"],
    visibility = [
        "//driver:__subpackages__",
        "//frontend:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        ":faults",
        ":graph_walk",
        "//frontend/file",
        "//frontend/ports",
        "//ir:builder",
        "//ir:graph",
        "//ir/passes",
        "//support:errors",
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
    deps = [
        "//ir:dim",
        "//ir:graph",
    ],
)

cc_library(
    name = "node_context",
    srcs = [
        "node_context.cc",
        "premises.cc",
    ],
    hdrs = [
        "node_context.h",
        "premises.h",
    ],
    visibility = ["//frontend:__subpackages__"],
    deps = [
        ":faults",
        ":onnx_value",
        "//frontend/file",
        "//ir:builder",
        "//ir:fold",
        "//ir:graph",
        "//support:errors",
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
        "//frontend/file",
        "//ir:evaluate",
        "//ir:graph",
        "//ir:verify",
        "//support:errors",
        "@deps//:libonnx",
    ],
)

cc_library(
    name = "graph_walk",
    srcs = [
        "fork.cc",
        "fork.h",
        "graph_walk.cc",
        "long_formulas.cc",
        "long_formulas.h",
        "node_order.cc",
        "operators.cc",
    ],
    hdrs = [
        "graph_walk.h",
        "node_order.h",
        "operators.h",
    ],
    visibility = [
        "//frontend:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        ":faults",
        ":node_context",
        ":onnx_value",
        "//frontend/file",
        "//frontend/ops",
        "//frontend/ops/control",
        "//frontend/ops/elementwise",
        "//frontend/ops/microsoft",
        "//frontend/ops/ml",
        "//frontend/ops/nn",
        "//frontend/ops/quantized",
        "//frontend/ops/signal",
        "//frontend/ops/tensor",
        "//frontend/ops/text",
        "//ir:builder",
        "//ir:elementary",
        "//ir:math",
        "//support:errors",
    ],
)

cc_test(
    name = "frontend_test",
    srcs = [
        "graph_faults_test.cc",
        "import_test.cc",
        "node_context_test.cc",
        "operator_coverage_test.cc",
    ],
    deps = [
        ":graph_walk",
        ":import",
        ":node_context",
        ":testing",
        "//frontend/file",
        "//ir:evaluate",
        "//ir:verify",
        "//support:errors",
        "@deps//:gtest_main",
        "@deps//:libonnx",
    ],
)

cc_test(
    name = "weights_test",
    srcs = ["weights_test.cc"],
    deps = [
        ":import",
        ":testing",
        "//ir:evaluate",
        "//ir/passes",
        "//support:errors",
        "@deps//:gtest_main",
    ],
)

cc_test(
    name = "bytes_test",
    srcs = ["bytes_test.cc"],
    deps = [
        ":import",
        ":testing",
        "//ir:evaluate",
        "//ir/passes",
        "@deps//:gtest_main",
    ],
)

cc_test(
    name = "spellings_test",
    srcs = ["spellings_test.cc"],
    deps = [
        ":import",
        ":testing",
        "//ir:evaluate",
        "@deps//:gtest_main",
    ],
)
