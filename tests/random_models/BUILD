cc_binary(
    name = "trial",
    srcs = ["trial.cc"],
    deps = [
        "//driver",
        "//driver/data",
        "//driver/execute",
        "//frontend:import",
        "//ir:evaluate",
        "//ir:rewrite",
        "//ir/passes",
        "//support:errors",
        "//tests/bits:first_difference",
        "@deps//:llvm",
    ],
)
