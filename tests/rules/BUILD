# What the examples leave out of //rules. packaging/check tries them from another workspace.

load("//rules:defs.bzl", "onnx_library", "onnx_test")
load("//toolchains:architectures.bzl", "HOST_ONLY")
load(":refused.bzl", "refused_on_windows_test", "refused_test")

onnx_library(
    name = "2nd-model",
    external_data = ["weights.bin"],
    fix_files = {"bias.npy": "bias"},
    model = "model.onnx",
    targets = ["rv64gc"],
)

onnx_test(
    name = "files_test",
    size = "small",
    data = glob(["data/*"]),
    library = ":2nd-model",
    target_compatible_with = HOST_ONLY,
)

onnx_library(
    name = "for_firmware",
    external_data = ["weights.bin"],
    fix_files = {"bias.npy": "bias"},
    model = "model.onnx",
    targets = ["cortex-m4"],
)

onnx_test(
    name = "firmware_test",
    size = "small",
    data = glob(["data/*"]),
    library = ":for_firmware",
    target_compatible_with = HOST_ONLY,
)

onnx_library(
    name = "wrong_bias",
    external_data = ["weights.bin"],
    fix = {"bias": "10,21"},
    model = "model.onnx",
)

onnx_test(
    name = "tolerance_test",
    size = "small",
    data = glob(["data/*"]) + ["loose.json"],
    library = ":wrong_bias",
    target_compatible_with = HOST_ONLY,
)

onnx_test(
    name = "mismatch",
    data = glob(["data/*"]),
    library = ":wrong_bias",
    tags = ["manual"],
)

sh_test(
    name = "fails_test",
    size = "small",
    srcs = ["fails_test.sh"],
    args = ["$(rootpath :mismatch)"],
    data = [":mismatch"],
    target_compatible_with = HOST_ONLY,
)

platform(
    name = "unserved",
    constraint_values = ["@platforms//cpu:s390x"],
)

[
    (
        onnx_library(
            name = name,
            model = "model.onnx",
            tags = ["manual"],
            targets = targets,
        ),
        refused_test(
            name = name + "_test",
            size = "small",
            library = name,
            words = words,
        ),
    )
    for name, targets, words in [
        ("no_default", [], "the platform's CPU is none of them"),
        (
            "for_host",
            ["host"],
            "depends on the machine that builds",
        ),
    ]
]

platform(
    name = "windows",
    constraint_values = [
        "@platforms//cpu:x86_64",
        "@platforms//os:windows",
    ],
)

refused_on_windows_test(
    name = "windows_test",
    size = "small",
    library = ":no_default",
    words = "operating system is windows",
)
