cc_binary(
    name = "trial",
    srcs = ["trial.cc"],
    deps = [
        "//driver:compile",
        "//driver:device",
        "//driver:tensor_files",
        "//driver:values",
        "//frontend:import",
        "//ir:builder",
        "//ir:error",
        "//ir:evaluate",
        "//ir/passes",
    ],
)
