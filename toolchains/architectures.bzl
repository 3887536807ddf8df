"""The architectures that Sylvite's runtime is built for."""

# `flags` choose the baseline ISA; `qemu_cpu` is an emulated CPU with nothing beyond it.
ARCHITECTURES = {
    "aarch64": struct(flags = ["-march=armv8-a", "-mno-outline-atomics"], qemu_cpu = "cortex-a53"),
    "riscv64": struct(flags = ["-march=rv64gc", "-mabi=lp64d"], qemu_cpu = "rv64"),
    "x86_64": struct(flags = ["-march=x86-64"], qemu_cpu = "qemu64"),
}

# For `target_compatible_with`: the target is part of the compiler, and cross builds skip it.
HOST_ONLY = [Label("//toolchains:is_host")]
