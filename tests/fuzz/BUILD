# See docs/guarantees.md. As libraries they are part of every build; the programs need --config=fuzz.
FUZZERS = {
    "importer": [
        "//frontend:import",
        "//ir:verify",
        "//support:system",
    ],
    "ir_text": ["//ir:text"],
    "npy": ["//driver/data"],
    "schedule_file": [
        "//ir:text",
        "//ir/passes",
        "//schedule",
        "//schedule:schedule_file",
        "//targets",
    ],
}

[
    cc_library(
        name = name,
        srcs = [name + ".cc"],
        deps = deps + ["//support:errors"],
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
