"""onnx_benchmark: Google Benchmark on x86-64, and `sylvite bench` under QEMU for other platforms."""

load("@sylvite_cc_rules//:defs.bzl", CcInfo = "Info", cc_binary = "binary", cc_common = "common")
load(":command.bzl", "OnnxModelInfo", "TOOLCHAIN", "compiler_command", "compiler_script", "runfile_path")

def _model_macro_impl(ctx):
    library = ctx.attr.library
    macro = "BENCHMARKED_MODEL=%s_model" % library[OnnxModelInfo].c_name
    defines = CcInfo(compilation_context = cc_common.create_compilation_context(defines = depset([macro])))
    return [cc_common.merge_cc_infos(direct_cc_infos = [defines, library[CcInfo]])]

_LIBRARY = {"library": attr.label(providers = [OnnxModelInfo], mandatory = True)}

_model_macro = rule(implementation = _model_macro_impl, attrs = _LIBRARY, provides = [CcInfo])

def _count_work_impl(ctx):
    info = ctx.attr.library[OnnxModelInfo]
    return compiler_script(ctx, info, [compiler_command(ctx, 'bench "$case"/model.onnx', info, runfile_path) + ' "$@"'])

_count_work = rule(implementation = _count_work_impl, attrs = _LIBRARY, executable = True, toolchains = [TOOLCHAIN])

def onnx_benchmark(name, library, testonly = False, **kwargs):
    """`kwargs` are those that all rules take, such as `visibility`."""
    inner = {"tags": ["manual"], "testonly": testonly, "visibility": ["//visibility:private"]}
    _model_macro(name = name + ".model", library = library, **inner)
    cc_binary(
        name = name + ".time",
        srcs = [Label(":benchmark_main.cc")],
        deps = [name + ".model", Label(":google_benchmark")],
        **inner
    )
    _count_work(name = name + ".work", library = library, **inner)
    native.alias(
        name = name,
        actual = select({Label("@platforms//cpu:x86_64"): name + ".time", "//conditions:default": name + ".work"}),
        testonly = testonly,
        **kwargs
    )
