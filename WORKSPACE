workspace(name = "sylvite")

load("//rules:cc_rules.bzl", "cc_rules")
load("//toolchains:deps.bzl", "installed_dependencies")

cc_rules(name = "sylvite_cc_rules")

installed_dependencies(name = "deps")

register_toolchains("//toolchains:all")
