# Other workspaces load this package, so it uses nothing else of the repository.

load("@sylvite_cc_rules//:defs.bzl", cc_library = "library")

package(default_visibility = ["//visibility:public"])

exports_files(["benchmark_main.cc"])

toolchain_type(name = "toolchain_type")

# What onnx_benchmark links. A workspace that builds Google Benchmark itself sets this flag.
label_flag(
    name = "google_benchmark",
    build_setting_default = ":installed_google_benchmark",
)

cc_library(
    name = "installed_google_benchmark",
    linkopts = ["-lbenchmark"],
)
