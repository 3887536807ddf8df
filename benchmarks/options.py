"""What the benchmarks' command lines and headings share."""

from pathlib import Path


def cpu_name() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    return next(line.partition(":")[2].strip() for line in lines if line.startswith("model name"))


def positive(text: str) -> int:
    if (number := int(text)) < 1:
        raise ValueError(text)
    return number
