cc_library(
    name = "arch",
    hdrs = [
        "arch.h",
        "cpu_needs.h",
    ],
    textual_hdrs = [
        "aarch64.h",
        "armv7.h",
        "hwcap.h",
        "microcontroller.h",
        "riscv64.h",
        "x86_64.h",
    ],
    visibility = [
        "//runtime:__subpackages__",
        "//targets:__subpackages__",
    ],
)

exports_files(
    [
        "board.cc",
        "helpers.cc",
    ],
    visibility = ["//runtime:__subpackages__"],
)
