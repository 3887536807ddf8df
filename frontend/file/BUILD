# Apart from tests, only this package uses protobuf and onnx.

cc_library(
    name = "file",
    srcs = [
        "foreign_file.cc",
        "function_body.cc",
        "local_functions.cc",
        "local_functions.h",
        "map_proto.cc",
        "map_proto.h",
        "model.cc",
        "model_file.cc",
        "model_file.h",
        "model_proto.h",
        "schemas.cc",
        "string_tensor.cc",
        "tensor_proto.cc",
    ],
    hdrs = [
        "element_type.h",
        "foreign_file.h",
        "function_body.h",
        "model.h",
        "schemas.h",
        "string_tensor.h",
        "tensor_file.h",
        "tensor_proto.h",
    ],
    visibility = [
        "//driver:__subpackages__",
        "//frontend:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//frontend:faults",
        "//frontend:onnx_value",
        "//ir:graph",
        "//support:errors",
        "@deps//:libonnx",
    ],
)

cc_test(
    name = "file_test",
    srcs = ["model_test.cc"],
    deps = [
        "//frontend:import",
        "//frontend:testing",
        "//ir:evaluate",
        "//ir:verify",
        "//support:errors",
        "@deps//:gtest_main",
        "@deps//:libonnx",
    ],
)

cc_test(
    name = "tensor_file_test",
    srcs = ["tensor_file_test.cc"],
    tags = ["resources:memory:4500"],
    deps = [
        ":file",
        "//support:errors",
        "@deps//:gtest_main",
        "@deps//:libonnx",
    ],
)
