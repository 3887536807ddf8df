load("//rules:defs.bzl", "onnx_library")
load("//toolchains:architectures.bzl", "HOST_ONLY")

sh_test(
    name = "boot_test",
    size = "small",
    srcs = ["boot_test.sh"],
    args = ["$(rootpath //driver:sylvite)"],
    data = [
        "board.h",
        "boot",
        "firmware.ld",
        "main.c",
        "model.onnx",
        "start.S",
        "//driver:sylvite",
    ],
)

# These two are how clang-tidy finds the model's header.

onnx_library(
    name = "spotter",
    model = "model.onnx",
)

cc_library(
    name = "main",
    srcs = [
        "board.h",
        "main.c",
    ],
    target_compatible_with = HOST_ONLY,
    deps = [":spotter"],
)
