cc_binary(
    name = "kernels",
    srcs = ["kernels.cc"],
    deps = [
        "//driver:compile",
        "//driver:device",
        "//driver:peak",
        "//ir:text",
        "@deps//:benchmark_main",
    ],
)
