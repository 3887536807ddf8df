load("//rules:defs.bzl", "onnx_library")
load("//toolchains:architectures.bzl", "HOST_ONLY")

[
    sh_test(
        name = "boot_test_" + arch,
        size = "small",
        srcs = ["boot_test.sh"],
        args = [
            "$(rootpath //driver:sylvite)",
            arch,
            weight_flash,
        ],
        data = [
            "boot",
            "firmware.ld",
            "main.c",
            "model.onnx",
            arch + ".S",
            arch + ".ld",
            "//driver:sylvite",
        ],
    )
    for arch, weight_flash in (
        ("aarch64", "4000000"),
        ("riscv64", "22000000"),
    )
]

# These two are how clang-tidy finds the model's header.

onnx_library(
    name = "speller",
    model = "model.onnx",
)

cc_library(
    name = "main",
    srcs = ["main.c"],
    target_compatible_with = HOST_ONLY,
    deps = [":speller"],
)
