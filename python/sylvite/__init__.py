"""Compiles an ONNX model to native code, and calls it as ONNX Runtime's InferenceSession does."""

from sylvite._compiler import compile
from sylvite._errors import CompileError, Error, LoadError, RunError
from sylvite._model import Model, load
from sylvite._values import NodeArg

__version__ = "0.2.0"
__all__ = ["CompileError", "Error", "LoadError", "Model", "NodeArg", "RunError", "compile", "load"]
