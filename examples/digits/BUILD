load(":compile.bzl", "compile_model")

filegroup(
    name = "case",
    srcs = [
        "model.onnx",
        "test_data_set_0/input_0.pb",
        "test_data_set_0/output_0.pb",
    ],
    visibility = ["//visibility:public"],
)

compile_model(
    name = "compiled",
    outs = [
        "compiled/digits.h",
        "compiled/libdigits.a",
        "compiled/sylvite.h",
    ],
    model = "model.onnx",
)

cc_binary(
    name = "classify",
    srcs = [
        "classify.c",
        ":compiled",
    ],
    copts = [
        "-std=c99",
        "-pedantic",
    ],
    includes = ["compiled"],
)

sh_test(
    name = "classify_test",
    size = "small",
    srcs = ["classify_test.sh"],
    args = ["$(rootpath :classify)"],
    data = [":classify"],
)
