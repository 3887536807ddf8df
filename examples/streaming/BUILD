load("//rules:defs.bzl", "onnx_library")
load("//toolchains:architectures.bzl", "HOST_ONLY")

onnx_library(
    name = "streaming",
    dims = {"length": "1..512"},
    model = "model.onnx",
    state = {
        "level": "next_level",
        "streak": "next_streak",
    },
)

cc_binary(
    name = "detect",
    srcs = ["detect.c"],
    copts = [
        "-std=c99",
        "-pedantic",
    ],
    deps = [":streaming"],
)

sh_test(
    name = "detect_test",
    size = "small",
    srcs = ["detect_test.sh"],
    args = ["$(rootpath :detect)"],
    data = [":detect"],
    target_compatible_with = HOST_ONLY,
)
