"""The `sylvite` command."""

import os
import sys

from sylvite._compiler import COMPILER


def main() -> None:
    os.environ["SYLVITE_PYTHON"] = sys.executable  # `check` runs ONNX Runtime in it.
    os.execv(COMPILER, [str(COMPILER), *sys.argv[1:]])


if __name__ == "__main__":
    main()
