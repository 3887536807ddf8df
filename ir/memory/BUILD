cc_library(
    name = "memory",
    srcs = [
        "lifetimes.cc",
        "memory_map.cc",
        "packing.cc",
        "packing.h",
        "parallel_loops.cc",
        "parallel_loops.h",
        "plan_memory.cc",
        "upper_bounds.cc",
    ],
    hdrs = [
        "lifetimes.h",
        "memory_map.h",
        "plan_memory.h",
        "upper_bounds.h",
    ],
    visibility = [
        "//driver:__subpackages__",
        "//targets:__subpackages__",
    ],
    deps = [
        "//ir:dim",
        "//ir:graph",
        "//support:errors",
    ],
)

cc_test(
    name = "memory_test",
    srcs = [
        "plan_memory_random_test.cc",
        "plan_memory_test.cc",
    ],
    deps = [
        ":memory",
        "//ir:text",
        "@deps//:gtest_main",
    ],
)
