cc_library(
    name = "differential",
    testonly = True,
    srcs = ["differential.cc"],
    hdrs = ["differential.h"],
    deps = [
        "//driver",
        "//driver/execute",
        "//ir:evaluate",
        "//ir:graph",
        "//ir:rewrite",
        "//ir:text",
        "//ir/passes",
        "//schedule",
        "//schedule:schedule_file",
        "//targets",
        "//tests/bits:first_difference",
        "@deps//:gtest_main",
    ],
)

[
    cc_test(
        name = family + "_test",
        size = "large",
        srcs = [family + "_test.cc"],
        deps = [
            ":differential",
            "@deps//:gtest_main",
        ],
    )
    for family in ("attention", "blockwise", "bytes", "halves", "planes", "pointwise", "precision", "rows", "small_cores", "stencil", "tuned", "winograd")
]

cc_test(
    name = "inner_loop_test",
    srcs = ["inner_loop_test.cc"],
    deps = [
        ":differential",
        "//driver",
        "//ir:text",
        "@deps//:gtest_main",
    ],
)

cc_test(
    name = "random_graphs_test",
    size = "large",
    srcs = ["random_graphs_test.cc"],
    deps = [
        "//driver",
        "//driver/execute",
        "//ir:builder",
        "//ir:evaluate",
        "//ir:strided",
        "//ir:text",
        "//ir/passes",
        "@deps//:gtest_main",
    ],
)

cc_test(
    name = "work_test",
    srcs = ["work_test.cc"],
    deps = [
        "//driver",
        "//driver/execute",
        "//ir:text",
        "@deps//:gtest_main",
    ],
)

cc_test(
    name = "contraction_test",
    size = "large",
    srcs = ["contraction_test.cc"],
    deps = [
        ":differential",
        "//driver",
        "//ir:text",
        "//ir/passes",
        "//schedule",
        "@deps//:gtest_main",
    ],
)
