load("@rules_cc//cc:defs.bzl", "cc_binary")
load("@sylvite//rules:defs.bzl", "onnx_benchmark", "onnx_library", "onnx_test")

onnx_library(
    name = "digits",
    dims = {"batch": "1..16"},
    model = "model.onnx",
)

onnx_test(
    name = "digits_test",
    size = "small",
    data = ["test_data_set_0"],
    library = ":digits",
)

onnx_benchmark(
    name = "digits_benchmark",
    library = ":digits",
)

cc_binary(
    name = "classify",
    srcs = ["classify.c"],
    deps = [":digits"],
)

platform(
    name = "phone",
    constraint_values = [
        "@platforms//cpu:armv7",
        "@platforms//os:android",
    ],
)
