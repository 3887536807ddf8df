"""The compiler as a toolchain: the program, the `files` that it needs, and a `tool` for actions."""

def _sylvite_toolchain_impl(ctx):
    files = depset(ctx.files.files)
    return [platform_common.ToolchainInfo(compiler = ctx.file.compiler, files = files, tool = files)]

sylvite_toolchain = rule(
    implementation = _sylvite_toolchain_impl,
    attrs = {"compiler": attr.label(allow_single_file = True), "files": attr.label_list(allow_files = True)},
)
