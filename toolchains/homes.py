"""Checks that FILES name a kernel family or an architecture only where that has its home."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

FAMILIES = Path("schedule/families")
# The folders of the product, whose tests may name anything.
PRODUCT = ("driver/", "frontend/", "ir/", "runtime/", "schedule/", "support/", "targets/")
ARCHITECTURE_HOMES = ("runtime/arch/", "targets/arch/", "targets/target.cc")
HOST = r"x86|amd64|\bavx|\bsse"
OTHERS = r"aarch64|arm64|armv\d|__arm|\bneon\b|risc-?v|\brv(32|64|v)"


def family_pattern(family: str) -> str:
    # Every matrix has rows, so only the type of that name counts.
    return r"\bRows\b|/rows/" if family == "rows" else f"(?i:{family})"


def forbidden_in(file: str) -> list[str]:
    patterns = []
    if not file.startswith(ARCHITECTURE_HOMES):
        patterns.append(f"(?i:{OTHERS})")
        if not file.startswith("driver/execute/"):
            patterns.append(f"(?i:{HOST})")
    if file.startswith("schedule/") and Path(file) != FAMILIES / "families.h":
        folders = [path for path in FAMILIES.iterdir() if path.is_dir()]
        patterns += [family_pattern(path.name) for path in folders if path != Path(file).parent]
    return patterns


def is_checked(file: str) -> bool:
    return (
        file.startswith(PRODUCT) and file.endswith((".cc", ".h")) and not file.endswith("_test.cc")
    )


def strays(file: str) -> Iterator[str]:
    """Yields a message for each name that the file should not hold."""
    patterns = forbidden_in(file)
    for number, line in enumerate(Path(file).read_text().splitlines(), 1):
        for found in filter(None, (re.search(pattern, line) for pattern in patterns)):
            yield f'{file}:{number}: "{found[0]}" belongs in its own folder; see docs/design.md'


if __name__ == "__main__":
    messages = [message for file in filter(is_checked, sys.argv[1:]) for message in strays(file)]
    sys.exit("\n".join(messages) or None)
