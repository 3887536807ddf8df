"""The exceptions that carry Sylvite's messages."""

from collections.abc import Iterable


class Error(Exception):
    """The base of Sylvite's exceptions."""


class CompileError(Error):
    """The compiler refused the model or an option."""


class LoadError(Error):
    """The file is not a model's shared library that this machine can run."""


class RunError(Error):
    """A call failed. `status` is as in sylvite.h; `node` is the node or value at fault, or ""."""

    def __init__(self, message: str, status: str = "bad argument", node: str = "") -> None:
        super().__init__(message)
        self.status = status
        self.node = node


def bad_input(name: str, fault: str) -> RunError:
    return RunError(f'input "{name}" {fault}', node=name)


def no_such(side: str, name: str, names: Iterable[str]) -> RunError:
    listed = ", ".join(f'"{other}"' for other in names) or "none"
    return RunError(f'there is no {side} "{name}"; the model\'s {side}s are: {listed}', node=name)
