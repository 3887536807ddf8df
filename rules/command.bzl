"""The shell commands that run the compiler on a model, in an action or from runfiles."""

TOOLCHAIN = Label(":toolchain_type")

OnnxModelInfo = provider(
    doc = "What an onnx_library compiles, and how.",
    fields = {
        "c_name": "The prefix of what the library exports",
        "external_data": "Files in the model's folder or below it",
        "file_flags": "Pairs of the start of a flag, and the file whose path ends it",
        "flags": "The other flags",
        "model": "The .onnx file",
    },
)

def quote(word):
    return "'" + word.replace("'", "'\\''") + "'"

def files_of(info):
    return [info.model] + info.external_data + [file for _, file in info.file_flags]

def copy_to_case(source, path):
    return 'install -D -m 644 %s "$case"/%s' % (quote(source), quote(path))

def stage_model(info, path_of):
    """Lines that copy the model to $case/model.onnx, in a folder that goes when the shell ends.

    The compiler follows no link out of a model's folder, and Bazel's inputs are such links.
    """
    folder = info.model.short_path.removesuffix(info.model.basename)
    return [
        "set -eu",
        'temporary=$(mktemp -d); trap \'rm -r "$temporary"\' EXIT',
        'case="$temporary"/' + info.c_name,
        copy_to_case(path_of(info.model), "model.onnx"),
    ] + [copy_to_case(path_of(file), file.short_path.removeprefix(folder)) for file in info.external_data]

def compiler_command(ctx, subcommand, info, path_of):
    flags = info.flags + [start + path_of(file) for start, file in info.file_flags]
    compiler = "./" + path_of(ctx.toolchains[TOOLCHAIN].compiler)
    return " ".join([quote(compiler), subcommand] + [quote(flag) for flag in flags])

def runfile_path(file):
    return file.short_path

def compiler_script(ctx, info, lines, files = []):
    """The providers of an executable rule that stages the model and then runs `lines`."""
    script = ctx.actions.declare_file(ctx.label.name + ".sh")
    ctx.actions.write(script, "\n".join(["#!/bin/sh"] + stage_model(info, runfile_path) + lines), is_executable = True)
    runfiles = ctx.runfiles(files_of(info) + files, ctx.toolchains[TOOLCHAIN].files)
    return [DefaultInfo(executable = script, runfiles = runfiles)]
