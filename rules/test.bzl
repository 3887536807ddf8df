"""onnx_test: `sylvite test` on a library's model, with the library's targets and options."""

load(":command.bzl", "OnnxModelInfo", "TOOLCHAIN", "compiler_command", "compiler_script", "copy_to_case", "quote", "runfile_path")

def _onnx_test_impl(ctx):
    info = ctx.attr.library[OnnxModelInfo]
    tolerances = [file for file in ctx.files.data if file.extension == "json"]
    folders = {
        file.short_path.rpartition("/")[0] if file.extension == "pb" else file.short_path: None
        for file in ctx.files.data
        if file not in tolerances
    }
    lines = [copy_to_case(file.short_path, "case.json") for file in tolerances]
    lines += ['ln -s "$PWD"/%s "$case"/test_data_set_%d' % (quote(folder), i) for i, folder in enumerate(folders)]
    lines.append(compiler_command(ctx, 'test "$case"', info, runfile_path) + ' "$@"')
    return compiler_script(ctx, info, lines, ctx.files.data)

onnx_test = rule(
    implementation = _onnx_test_impl,
    attrs = {
        "data": attr.label_list(allow_files = True, allow_empty = False, mandatory = True),
        "library": attr.label(providers = [OnnxModelInfo], mandatory = True),
    },
    test = True,
    toolchains = [TOOLCHAIN],
)
