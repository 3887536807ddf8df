load("//examples/digits:compile.bzl", "compile_model")

compile_model(
    name = "compiled",
    outs = [
        "compiled/libstreaming.a",
        "compiled/streaming.h",
        "compiled/sylvite.h",
    ],
    model = "model.onnx",
    options = [
        "--dim=length=1..512",
        "--state=level=next_level",
        "--state=streak=next_streak",
    ],
)

cc_binary(
    name = "detect",
    srcs = [
        "detect.c",
        ":compiled",
    ],
    copts = [
        "-std=c99",
        "-pedantic",
    ],
    includes = ["compiled"],
)

sh_test(
    name = "detect_test",
    size = "small",
    srcs = ["detect_test.sh"],
    args = ["$(rootpath :detect)"],
    data = [":detect"],
)
