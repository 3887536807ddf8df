"""The folder of ONNX's backend tests."""

load("@deps//:paths.bzl", "PREFIX", "PYTORCH_CASES")

def _onnx_cases_impl(ctx):
    folder = ctx.actions.declare_directory(ctx.label.name)
    ctx.actions.run(
        executable = PREFIX + "/bin/python",
        arguments = ["-I", ctx.file.writer.path, folder.path, PYTORCH_CASES],
        inputs = [ctx.file.writer],
        outputs = [folder],
        progress_message = "Generating ONNX's backend tests",
    )
    return [DefaultInfo(files = depset([folder]), runfiles = ctx.runfiles([folder]))]

onnx_cases = rule(
    implementation = _onnx_cases_impl,
    attrs = {"writer": attr.label(allow_single_file = True)},
)
