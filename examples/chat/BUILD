load("//rules:defs.bzl", "onnx_library")
load("//toolchains:architectures.bzl", "HOST_ONLY")

onnx_library(
    name = "chat",
    dims = {
        "past_sequence_length": "0..2048",
        "past_sequence_length + sequence_length": "1..2048",
        "sequence_length": "1..128",
    },
    model = "stand_in.onnx",
    outputs = ["logits[0,-1]"],
    state = {"past_key_values.*": "present.*"},
)

cc_binary(
    name = "generate",
    srcs = ["generate.c"],
    copts = [
        "-std=c99",
        "-pedantic",
    ],
    deps = [":chat"],
)

sh_test(
    name = "generate_test",
    size = "small",
    srcs = ["generate_test.sh"],
    args = ["$(rootpath :generate)"],
    data = [":generate"],
    target_compatible_with = HOST_ONLY,
)
