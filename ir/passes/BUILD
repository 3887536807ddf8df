
cc_library(
    name = "plan_memory",
    srcs = ["plan_memory.cc"],
    hdrs = ["plan_memory.h"],
    visibility = [
        "//driver:__pkg__",
        "//targets:__pkg__",
    ],
    deps = [
        "//ir:error",
        "//ir:graph",
    ],
)

cc_test(
    name = "plan_memory_test",
    size = "small",
    srcs = ["plan_memory_test.cc"],
    deps = [
        ":plan_memory",
        "@deps//:gtest_main",
    ],
)
