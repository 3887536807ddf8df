cc_library(
    name = "camera",
    srcs = ["camera.cc"],
    hdrs = ["camera.h"],
    visibility = ["//driver:__subpackages__"],
    deps = ["//support:errors"],
)

cc_library(
    name = "ports",
    srcs = [
        "frame.cc",
        "ports.cc",
        "specialize.cc",
        "state.cc",
        "subscript.cc",
        "value_ports.cc",
    ],
    hdrs = [
        "frame.h",
        "options.h",
        "ports.h",
        "specialize.h",
        "state.h",
        "subscript.h",
        "value_ports.h",
    ],
    visibility = ["//frontend:__subpackages__"],
    deps = [
        ":camera",
        "//frontend:faults",
        "//frontend:graph_walk",
        "//frontend:onnx_value",
        "//frontend/file",
        "//frontend/ops",
        "//frontend/ops/control",
        "//frontend/ops/text",
        "//ir:builder",
        "//ir:cursor",
        "//ir:dim",
        "//ir:graph",
        "//ir:math",
        "//ir:shape_search",
        "//ir/passes",
        "//support:errors",
    ],
)

cc_test(
    name = "ports_test",
    srcs = ["specialize_test.cc"],
    deps = [
        "//frontend:import",
        "//frontend:testing",
        "//ir:evaluate",
        "//support:errors",
        "@deps//:gtest_main",
    ],
)
