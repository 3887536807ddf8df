"""Bazel rules for ONNX models. See docs/bazel.md."""

load(":benchmark.bzl", _onnx_benchmark = "onnx_benchmark")
load(":library.bzl", _onnx_library = "onnx_library")
load(":test.bzl", _onnx_test = "onnx_test")

onnx_library = _onnx_library
onnx_test = _onnx_test
onnx_benchmark = _onnx_benchmark
