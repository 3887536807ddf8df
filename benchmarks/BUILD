cc_binary(
    name = "kernels",
    srcs = ["kernels.cc"],
    deps = [
        "//driver",
        "//driver/execute",
        "//ir:text",
        "@deps//:benchmark_main",
    ],
)
