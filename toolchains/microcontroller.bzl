"""Rules that build for a microcontroller, which has no C library and so needs no toolchain.

`arch` is a key of MICROCONTROLLERS in architectures.bzl. `srcs` and `deps` are as for cross_bitcode.

    bare_bitcode(name, arch, srcs, deps)    NAME.bc: one LLVM module
    bare_archive(name, arch, srcs, deps)    NAME.a: an object for each source
"""

load("@deps//:paths.bzl", "PREFIX")
load(":architectures.bzl", "MICROCONTROLLERS")
load(":cross.bzl", "FREESTANDING_FLAGS")
load(":flags.bzl", "COMPILE_FLAGS")

def _compile_all(ctx, extension, flags):
    context = cc_common.merge_cc_infos(cc_infos = [dep[CcInfo] for dep in ctx.attr.deps]).compilation_context
    headers = [file for file in ctx.files.srcs if file.extension == "h"]
    common = ["--no-default-config", "-nostdlibinc", "-std=c++20", "-iquote", "."] + MICROCONTROLLERS[ctx.attr.arch]
    outputs = []
    for source in [file for file in ctx.files.srcs if file not in headers]:
        outputs.append(ctx.actions.declare_file("_bare/%s/%s.%s" % (ctx.label.name, source.short_path, extension)))
        ctx.actions.run(
            executable = PREFIX + "/bin/clang",
            arguments = common + COMPILE_FLAGS + FREESTANDING_FLAGS + flags + ["-c", source.path, "-o", outputs[-1].path],
            inputs = depset([source] + headers, transitive = [context.headers]),
            outputs = [outputs[-1]],
            mnemonic = "CrossBitcode",
        )
    return outputs

def _join(ctx, tool, flag, extension, parts):
    output = ctx.actions.declare_file(ctx.label.name + "." + extension)
    ctx.actions.run(
        executable = PREFIX + "/bin/" + tool,
        arguments = [ctx.actions.args().add(flag).add(output).add_all(parts)],
        inputs = parts,
        outputs = [output],
        mnemonic = "JoinBare",
    )
    return [DefaultInfo(files = depset([output]), runfiles = ctx.runfiles([output]))]

def _bare_bitcode_impl(ctx):
    return _join(ctx, "llvm-link", "-o", "bc", _compile_all(ctx, "bc", ["-Os", "-emit-llvm"]))

def _bare_archive_impl(ctx):
    return _join(ctx, "llvm-ar", "qcsD", "a", _compile_all(ctx, "o", ["-ffunction-sections", "-meabi", "gnu"]))

_ATTRIBUTES = {
    "arch": attr.string(mandatory = True, values = MICROCONTROLLERS.keys()),
    "deps": attr.label_list(providers = [CcInfo]),
    "srcs": attr.label_list(allow_files = [".cc", ".h"]),
}

bare_bitcode = rule(implementation = _bare_bitcode_impl, attrs = _ATTRIBUTES)

bare_archive = rule(implementation = _bare_archive_impl, attrs = _ATTRIBUTES)
