cc_library(
    name = "strings",
    srcs = ["strings.cc"],
    hdrs = ["strings.h"],
    visibility = ["//frontend:__subpackages__"],
    deps = [
        "//frontend:onnx_value",
        "//frontend:string_tensor",
        "//frontend/ops:indices",
        "//frontend/ops:shapes",
        "//ir:builder",
        "//ir:error",
        "//ir:math",
        "//runtime:text_and_ml_routines",
    ],
)

cc_library(
    name = "letter_case",
    srcs = ["letter_case.cc"],
    hdrs = ["letter_case.h"],
    deps = ["//ir:error"],
)

cc_library(
    name = "automaton",
    srcs = [
        "automaton.cc",
        "regex.cc",
        "regex.h",
    ],
    hdrs = ["automaton.h"],
    deps = [
        ":letter_case",
        "//frontend:faults",
        "//ir:error",
        "//ir:graph",
        "//ir:quote",
        "//runtime:text_and_ml_routines",
    ],
)

cc_library(
    name = "importers",
    srcs = [
        "ngrams.cc",
        "split.cc",
        "string_operators.cc",
        "substitutes.cc",
    ],
    hdrs = ["importers.h"],
    visibility = ["//frontend:__pkg__"],
    deps = [
        ":automaton",
        ":letter_case",
        ":strings",
        "//frontend:faults",
        "//frontend:node_context",
        "//frontend:string_tensor",
        "//frontend:tensor_proto",
        "//frontend/ops:importers",
        "//frontend/ops:indices",
        "//frontend/ops:layers",
        "//frontend/ops:shapes",
        "//ir:error",
        "//ir:evaluate",
        "//ir:fold",
        "//ir:math",
        "//ir:quote",
    ],
)

cc_library(
    name = "string_flow",
    srcs = ["string_flow.cc"],
    hdrs = ["string_flow.h"],
    visibility = ["//frontend:__pkg__"],
    deps = [
        ":importers",
        ":strings",
        "//frontend:faults",
        "//frontend:node_context",
        "//frontend:tensor_proto",
        "//ir:builder",
        "//ir:error",
        "//ir:math",
    ],
)

cc_test(
    name = "text_test",
    srcs = ["text_test.cc"],
    deps = [
        ":automaton",
        "//frontend:import",
        "//frontend:string_tensor",
        "//frontend:testing",
        "//ir:error",
        "//ir:evaluate",
        "//ir:verify",
        "@deps//:gtest_main",
    ],
)
