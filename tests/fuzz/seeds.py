"""Writes the valid inputs that a fuzzer starts from: seeds.py FUZZER FOLDER."""

import io
import re
import sys
from pathlib import Path

import numpy as np
import onnx

ROOT = Path(__file__).parents[2]


def importer():
    data = Path(onnx.__file__).parent / "backend/test/data"
    models = [path for path in sorted(data.glob("*/*/model.onnx")) if "expanded" not in str(path)]
    return [path.read_bytes() for path in models if path.stat().st_size < 4096]


def ir_text():
    sources = [*ROOT.glob("ir/**/*_test.cc"), *ROOT.glob("tests/*/*_test.cc")]
    texts = re.findall(r'R"\((.*?)\)"', "".join(map(Path.read_text, sources)), re.DOTALL)
    return [text.encode() for text in texts if "graph(" in text]


def npy():
    for dtype in ["?", "i1", ">i4", "u8", "f2", "f4", ">f8", "S3", "U3"]:
        for array in [np.ones((2, 3), dtype), np.ones((2, 3), dtype, "F"), np.ones((), dtype)]:
            for save in [np.save, np.savez, np.savez_compressed]:
                save(file := io.BytesIO(), array)
                yield file.getvalue()


def schedule_file():
    tile = "columns=2x8 rows=4 sum_unroll=2 prefetch=yes"
    for schedule in [
        "pointwise vectors=2x8 inner_axis=1 interleave=no task_loop=1",
        "rows vectors=1x16",
        f"contraction {tile} tiles_per_block=3 unroll_stores=no wide_stores=no copy_panel=no",
        f"winograd {tile} rows_per_block=2",
        "stencil channels=1x8 pixels=4 unroll_taps=yes unroll_stores=no split_borders=yes",
    ]:
        for target, encoding in [
            ("x86-64-v3", "utf-8"),
            ("aarch64", "utf-16"),
            ("rv64gc", "utf-8"),
        ]:
            yield f"sylvite-schedules 1\ntarget {target}\n# A\nkernel ff {schedule}\n".encode(
                encoding
            )


if __name__ == "__main__":
    folder = Path(sys.argv[2])
    seeds = list(globals()[sys.argv[1]]())
    folder.mkdir(parents=True)
    for number, seed in enumerate(seeds):
        (folder / str(number)).write_bytes(seed)
