load("@sylvite//rules:defs.bzl", "onnx_benchmark", "onnx_library", "onnx_test")

onnx_library(
    name = "digits",
    dims = {"batch": "1..16"},
    model = "model.onnx",
    targets = select({
        "@platforms//cpu:riscv64": ["rv64gcv"],
        "//conditions:default": [],
    }),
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
    linkopts = ["-static"],
    deps = [":digits"],
)

sh_test(
    name = "classify_test",
    size = "small",
    srcs = ["classify_test.sh"],
    args = select({
        "@platforms//cpu:aarch64": ["qemu-aarch64"],
        "@platforms//cpu:riscv64": ["qemu-riscv64 -cpu rv64,v=true,vext_spec=v1.0"],
        "@platforms//cpu:x86_64": [],
    }) + ["./$(rootpath :classify)"],
    data = [":classify"],
)
