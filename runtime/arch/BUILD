cc_library(
    name = "arch",
    hdrs = [
        "arch.h",
        "cpu_needs.h",
    ],
    textual_hdrs = [
        "aarch64.h",
        "hwcap.h",
        "riscv64.h",
        "x86_64.h",
    ],
    visibility = [
        "//runtime:__subpackages__",
        "//targets:__subpackages__",
    ],
)
