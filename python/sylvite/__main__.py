"""The `sylvite` command."""

import os
import sys

from sylvite._compiler import COMPILER


def main() -> None:
    os.execv(COMPILER, [str(COMPILER), *sys.argv[1:]])


if __name__ == "__main__":
    main()
