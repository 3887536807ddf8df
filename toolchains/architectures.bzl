"""The architectures that Sylvite's runtime is built for."""

# `triple` is Debian's, and `flags` choose the baseline ISA. `qemu` emulates a CPU with little beyond it.
ARCHITECTURES = {
    "aarch64": struct(triple = "aarch64-linux-gnu", flags = ["-march=armv8-a", "-mno-outline-atomics"], qemu = "qemu-aarch64 -cpu cortex-a53"),
    "armv7": struct(triple = "arm-linux-gnueabihf", flags = ["-march=armv7-a", "-mfpu=vfpv3-d16", "-marm"], qemu = "qemu-arm -cpu cortex-a9"),
    "riscv64": struct(triple = "riscv64-linux-gnu", flags = ["-march=rv64gc", "-mabi=lp64d"], qemu = "qemu-riscv64 -cpu rv64"),
    "x86_64": struct(triple = "x86_64-linux-gnu", flags = ["-march=x86-64"], qemu = "qemu-x86_64 -cpu qemu64"),
}

# Clang's flags for each runtime of a microcontroller. Each serves every core that has at least as much.
MICROCONTROLLERS = {
    "armv6m": ["--target=thumbv6m-none-eabi"],
    "armv7em": ["--target=thumbv7em-none-eabi", "-mfpu=fpv4-sp-d16", "-mfloat-abi=softfp"],
    "rv32imafc": ["--target=riscv32-none-elf", "-march=rv32imafc", "-mabi=ilp32f"],
    "rv32imc": ["--target=riscv32-none-elf", "-march=rv32imc_zicsr", "-mabi=ilp32"],
}

# For `target_compatible_with`: the target is part of the compiler, and cross builds skip it.
HOST_ONLY = [Label("//toolchains:is_host")]
