# Three platforms, with Debian's GCC for each. The rules work with whatever toolchains you have.

load("@bazel_tools//tools/cpp:unix_cc_toolchain_config.bzl", "cc_toolchain_config")

filegroup(name = "none")

[
    (
        platform(
            name = cpu,
            constraint_values = [
                "@platforms//cpu:" + cpu,
                "@platforms//os:linux",
            ],
        ),
        cc_toolchain_config(
            name = cpu + "_config",
            abi_libc_version = "glibc",
            abi_version = "gnu",
            compiler = "gcc",
            cpu = cpu,
            cxx_builtin_include_directories = ["/usr"],
            host_system_name = "x86_64-linux-gnu",
            link_libs = [
                "-lstdc++",
                "-lm",
            ],
            target_libc = "glibc",
            target_system_name = cpu + "-linux-gnu",
            tool_paths = {
                tool: "/usr/bin/%s-linux-gnu-%s" % (cpu, tool)
                for tool in ("ar", "cpp", "gcc", "ld", "llvm-cov", "nm", "objcopy", "objdump", "strip")
            },
            toolchain_identifier = cpu,
        ),
        cc_toolchain(
            name = cpu + "_gcc",
            all_files = ":none",
            compiler_files = ":none",
            dwp_files = ":none",
            linker_files = ":none",
            objcopy_files = ":none",
            strip_files = ":none",
            toolchain_config = cpu + "_config",
        ),
        toolchain(
            name = cpu + "_toolchain",
            target_compatible_with = ["@platforms//cpu:" + cpu],
            toolchain = cpu + "_gcc",
            toolchain_type = "@bazel_tools//tools/cpp:toolchain_type",
        ),
    )
    for cpu in ("aarch64", "riscv64", "x86_64")
]
