cc_test(
    name = "library_test",
    srcs = ["library_test.cc"],
    data = [
        "bare.c",
        "hosted.c",
    ],
    deps = [
        "//driver:compile",
        "//driver:device",
        "//driver:runfiles",
        "//ir:builder",
        "@deps//:gtest_main",
    ],
)
