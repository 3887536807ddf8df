"""A repository whose defs.bzl gives C++'s rules and providers, wherever this Bazel keeps them.

Bazel 9 has them only in rules_cc, and the rules_cc of Bazel 7's WORKSPACE lacks the providers.
"""

_BUILT_IN = """
Info = CcInfo
common = cc_common

def binary(**kwargs):
    native.cc_binary(**kwargs)

def library(**kwargs):
    native.cc_library(**kwargs)
"""

_FROM_RULES_CC = """
load("@rules_cc//cc:cc_binary.bzl", "cc_binary")
load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")

Info = CcInfo
common = cc_common
binary = cc_binary
library = cc_library
"""

def _cc_rules_impl(ctx):
    ctx.file("BUILD")
    ctx.file("defs.bzl", _BUILT_IN if native.bazel_version.startswith("7.") else _FROM_RULES_CC)

cc_rules = repository_rule(implementation = _cc_rules_impl, local = True)
