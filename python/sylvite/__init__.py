"""Compiles an ONNX model to native code, and calls it as ONNX Runtime's InferenceSession does."""

from sylvite._compiler import compile
from sylvite._errors import CompileError, Error, RunError
from sylvite._model import Model
from sylvite._values import NodeArg

__all__ = ["CompileError", "Error", "Model", "NodeArg", "RunError", "compile"]
