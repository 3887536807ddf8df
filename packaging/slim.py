"""Removes what the compiler never uses from a package, so that the wheel fits PyPI's limit."""

import re
import subprocess
from pathlib import Path

# Halide carries a runtime as bitcode for each GPU and operating system that it knows.
_FOREIGN_RUNTIME = re.compile(
    r"halide_internal_initmod_.*(cuda|ptx|vulkan|d3d12|metal|opencl|webgpu|hexagon|qurt|windows|_debug)"
    r"(?!.*_length$)"
)
_ARCHIVES = ("libc.a", "libgcc.a", "libgcc_eh.a")


def _output(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def _blank_foreign_runtimes(tools: Path, halide: Path) -> None:
    """Zeros compress to nothing, and leave every address as it was."""
    sections = _output(tools / "llvm-readelf", "--sections", halide)
    ((address, offset),) = re.findall(r" \.data +PROGBITS +(\w+) (\w+)", sections)
    symbols = _output(tools / "llvm-nm", "--dynamic", "--print-size", halide)
    with halide.open("r+b") as file:
        for start, size, name in re.findall(r"(?m)^(\w+) (\w+) D (\w+)", symbols):
            if _FOREIGN_RUNTIME.match(name):
                file.seek(int(start, 16) - int(address, 16) + int(offset, 16))
                file.write(bytes(int(size, 16)))


def _keep_linked_members(tools: Path, libc: Path) -> None:
    """A trial link shows which members the runner and a model's library can call for."""
    arch = libc.name.removeprefix("libc_")
    bitcode = [libc.with_name(f"pool_{arch}.bc"), libc.parent.with_name(f"runtime_{arch}.bc")]
    needed = re.findall(r"[Uw] (\w+)", _output(tools / "llvm-nm", "--undefined-only", *bitcode))
    trace = _output(
        tools / "ld.lld",
        *("-static", "--trace", "--unresolved-symbols=ignore-all", "-o", "/dev/null"),
        *(f"--undefined={name}" for name in needed),
        *sorted(libc.glob("*.o")),
        libc.with_name(f"runner_{arch}.a"),
        *(libc / name for name in _ARCHIVES),
    )
    for archive in (libc / name for name in _ARCHIVES):
        members = _output(tools / "llvm-ar", "t", archive).split()
        unused = [member for member in members if f"{archive}({member})" not in trace]
        _output(tools / "llvm-ar", "d", archive, *unused)
        _output(tools / "llvm-strip", "--strip-unneeded", archive)


def slim(tools: Path, tree: Path) -> None:
    """`tools` is the folder of LLVM's programs."""
    _blank_foreign_runtimes(tools, tree / "lib/libHalide.so")
    for libc in tree.glob("bin/sylvite.runfiles/sylvite/runtime/os/libc_*"):
        _keep_linked_members(tools, libc)
    for name in "bin/sylvite", "lib/libgcc_s.so*", "lib/libprotobuf.so*", "lib/libstdc++.so*":
        (file,) = tree.glob(name)
        _output(tools / "llvm-strip", file)
