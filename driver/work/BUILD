# QEMU loads the plugin, and has no sanitizer's runtime.
UNSANITIZED = ["-fno-sanitize=all"]

cc_library(
    name = "rvv_work",
    srcs = ["rvv_work.cc"],
    hdrs = ["rvv_work.h"],
    copts = UNSANITIZED,
    target_compatible_with = ["//toolchains:is_host"],
)

cc_binary(
    name = "plugin.so",
    srcs = ["plugin.cc"],
    copts = UNSANITIZED,
    linkopts = UNSANITIZED,
    linkshared = True,
    visibility = ["//driver:__pkg__"],
    deps = [
        ":rvv_work",
        "//runtime/os:protocol",
    ],
)

cc_test(
    name = "rvv_work_test",
    size = "small",
    srcs = ["rvv_work_test.cc"],
    deps = [
        ":rvv_work",
        "@deps//:gtest_main",
    ],
)
