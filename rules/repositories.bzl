"""The compiler as a repository, and what a WORKSPACE file calls to get it. See docs/bazel.md."""

load(":cc_rules.bzl", "cc_rules")

_BUILD = """
load("{toolchain_bzl}", "sylvite_toolchain")

sylvite_toolchain(
    name = "compiler",
    compiler = "bin/sylvite",
    files = glob(["bin/**", "lib/*.so*"]),
)

toolchain(
    name = "toolchain",
    exec_compatible_with = ["@platforms//cpu:x86_64", "@platforms//os:linux"],
    toolchain = ":compiler",
    toolchain_type = "{toolchain_type}",
)
"""

def _build_from_source(ctx, root):
    for entry in root.readdir():
        # A checkout may hold Bazel's own links, and the example that is being built.
        if not entry.basename.startswith((".", "bazel-", "examples")):
            (ctx.watch_tree if entry.is_dir else ctx.watch)(entry)
    ctx.report_progress("Building the compiler")
    result = ctx.execute([root.get_child("packaging/build"), "--folder", "-o", "."], timeout = 24 * 3600)
    if result.return_code != 0:
        fail("Sylvite did not build:\n" + result.stderr)
    return ctx.path("sylvite")

def _compiler_repository_impl(ctx):
    tree = ctx.path(Label(":BUILD")).dirname.dirname

    # A project may go over from the tarball to a clone, or back.
    ctx.watch(tree.get_child("bin/sylvite"))
    if not tree.get_child("bin/sylvite").exists:
        tree = _build_from_source(ctx, tree)
    for folder in ("bin", "lib"):
        ctx.symlink(tree.get_child(folder), folder)
    ctx.file("BUILD", _BUILD.format(
        toolchain_bzl = Label(":toolchain.bzl"),
        toolchain_type = Label(":toolchain_type"),
    ))

compiler_repository = repository_rule(implementation = _compiler_repository_impl)

def sylvite_register_toolchains(name = "sylvite_compiler"):
    """Registers the tarball's compiler, or the one that a clone's packaging/build makes."""
    if not native.existing_rule("sylvite_cc_rules"):
        cc_rules(name = "sylvite_cc_rules")
    compiler_repository(name = name)
    native.register_toolchains("@%s//:toolchain" % name)
