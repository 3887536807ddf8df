# See docs/guarantees.md. As libraries they are part of every build; the programs need --config=fuzz.
FUZZERS = {
    "importer": [
        "//frontend:import",
        "//ir:verify",
        "//targets:files",
    ],
    "ir_text": ["//ir:text"],
    "npy": ["//driver:npy"],
    "schedule_file": [
        "//ir:text",
        "//ir/passes",
        "//schedule:kernels",
        "//schedule:schedule_file",
        "//targets:target",
    ],
}

[
    cc_library(
        name = name,
        srcs = [name + ".cc"],
        deps = deps + ["//ir:error"],
        alwayslink = True,
    )
    for name, deps in FUZZERS.items()
]

[
    cc_binary(
        name = name + "_fuzzer",
        linkopts = ["-fsanitize=fuzzer"],
        tags = ["manual"],
        deps = [name],
    )
    for name in FUZZERS
]
