load("//rules:defs.bzl", "onnx_benchmark", "onnx_library", "onnx_test")
load("//toolchains:architectures.bzl", "HOST_ONLY")

filegroup(
    name = "case",
    srcs = [
        "model.onnx",
        "test_data_set_0/input_0.pb",
        "test_data_set_0/output_0.pb",
    ],
    visibility = ["//visibility:public"],
)

onnx_library(
    name = "digits",
    dims = {"batch": "1..16"},
    model = "model.onnx",
)

onnx_test(
    name = "digits_test",
    size = "small",
    data = glob(["test_data_set_*/*.pb"]),
    library = ":digits",
    target_compatible_with = HOST_ONLY,
)

onnx_benchmark(
    name = "digits_benchmark",
    library = ":digits",
    target_compatible_with = HOST_ONLY,
)

cc_binary(
    name = "classify",
    srcs = ["classify.c"],
    copts = [
        "-std=c99",
        "-pedantic",
    ],
    deps = [":digits"],
)

sh_test(
    name = "classify_test",
    size = "small",
    srcs = ["classify_test.sh"],
    args = ["$(rootpath :classify)"],
    data = [":classify"],
    target_compatible_with = HOST_ONLY,
)

sh_test(
    name = "musl_test",
    size = "small",
    srcs = ["musl_test.sh"],
    data = [
        "classify.c",
        "classify_test.sh",
        ":digits",
    ],
    target_compatible_with = HOST_ONLY,
)
