workspace(name = "sylvite")

load("//toolchains:deps.bzl", "installed_dependencies")

installed_dependencies(name = "deps")

register_toolchains("//toolchains:all")
