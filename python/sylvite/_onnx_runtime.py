"""ONNX Runtime's side of `sylvite check`, which runs it as `python -m ... FOLDER MODEL`.

The request is JSON on standard input, and the inputs are FOLDER/feed_K.pb. The first request copies
the model to FOLDER/case and writes its outputs there. A second may ask for its inner values.
"""

import json
import os
import sys
import time
from pathlib import Path
from typing import Any

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
try:
    import numpy as np
    import onnx
    import onnxruntime
    from onnx import numpy_helper
except ImportError as error:
    sys.exit(
        f"check needs ONNX Runtime and onnx ({error}). Install them with: pip install onnxruntime "
        "onnx. They are the extra sylvite[check]."
    )

_MOST_BYTES_IN_ONE_FILE = 1 << 30


def _start(file: Path, threads: int) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])


def _read_feed(session: Any, folder: Path, names: list[str]) -> dict[str, Any]:
    types = {arg.name: arg.type for arg in session.get_inputs()}
    feed: dict[str, Any] = {}
    for i, name in enumerate(names):
        data = (folder / f"feed_{i}.pb").read_bytes()
        match types.get(name, "").partition("(")[0]:
            case "seq":
                feed[name] = numpy_helper.to_list(onnx.SequenceProto.FromString(data))
            case "optional":
                feed[name] = numpy_helper.to_optional(onnx.OptionalProto.FromString(data))
            case "map":
                pairs = numpy_helper.to_dict(onnx.MapProto.FromString(data)).items()
                feed[name] = {k.decode() if isinstance(k, bytes) else k: v.item() for k, v in pairs}
            case _:
                feed[name] = numpy_helper.to_array(onnx.TensorProto.FromString(data))
    return feed


def _encode(value: Any, arg: Any) -> bytes:
    if arg.type.startswith("optional"):
        return numpy_helper.from_optional(value, arg.name).SerializeToString()
    if arg.type.startswith("seq(map"):
        value = [{key: np.float32(score) for key, score in row.items()} for row in value]
    convert = numpy_helper.from_list if isinstance(value, list) else numpy_helper.from_array
    return convert(value, arg.name).SerializeToString()


def _with_outputs(case: Path, names: list[str]) -> Path:
    """The file lies beside the model, whose external data it shares."""
    model = onnx.load(case / "model.onnx", load_external_data=False)
    declared = {output.name for output in model.graph.output}
    model.graph.output.extend(onnx.ValueInfoProto(name=n) for n in names if n not in declared)
    onnx.save(model, case / "more_outputs.onnx")
    return case / "more_outputs.onnx"


def _part_of(value: Any, subscript: str) -> Any:
    def entry(text: str) -> Any:
        if ":" in text:
            return slice(*(int(end) if end.strip() else None for end in text.split(":")))
        return ... if text.strip() == "..." else int(text)

    return np.array(value[tuple(map(entry, subscript.split(",")))]) if subscript else value


def _least_milliseconds(session: Any, names: list[str], feed: dict[str, Any]) -> float:
    times: list[float] = []
    end = time.perf_counter() + 1
    while len(times) < 5 or time.perf_counter() < end:
        start = time.perf_counter()
        session.run(names, feed)
        times.append(time.perf_counter() - start)
    return 1e3 * min(times)


def _copy_model(source: str, case: Path) -> set[str]:
    """Gives the names of its values."""
    model = onnx.load(source)
    is_large = sum(len(t.raw_data) for t in model.graph.initializer) > _MOST_BYTES_IN_ONE_FILE
    onnx.save(model, case / "model.onnx", save_as_external_data=is_large, location="model.data")
    graph = model.graph
    return {v.name for v in graph.input} | {name for node in graph.node for name in node.output}


def _write_outputs(folder: Path, source: str, request: dict[str, Any]) -> dict[str, Any]:
    case = folder / "case"
    (case / "test_data_set_0").mkdir(parents=True)
    known = _copy_model(source, case)
    parts = [
        (text, "") if text in known or text[-1] != "]" else text[:-1].rsplit("[", 1)
        for text in request["outputs"]
    ]
    names = [name for name, _ in parts]
    file = _with_outputs(case, names)
    session = _start(file, request["threads"])
    file.unlink()
    feed = _read_feed(session, folder, request["inputs"])
    args = {arg.name: arg for arg in session.get_outputs()}
    for i, value in enumerate(session.run(names, feed)):
        data = _encode(_part_of(value, parts[i][1]), args[names[i]])
        (case / f"test_data_set_0/output_{i}.pb").write_bytes(data)
    return {"version": onnxruntime.__version__, "ms": _least_milliseconds(session, names, feed)}


def _write_inner_values(folder: Path, request: dict[str, Any]) -> dict[str, Any]:
    file = _with_outputs(folder / "case", request["inner"])
    session = _start(file, threads=0)
    file.unlink()
    values = session.run(request["inner"], _read_feed(session, folder, request["inputs"]))
    for i, (name, value) in enumerate(zip(request["inner"], values, strict=True)):
        if isinstance(value, np.ndarray):
            tensor = numpy_helper.from_array(value, name)
            onnx.save_tensor(tensor, folder / f"case/test_data_set_0/inner_{i}.pb")
    return {}


def main() -> None:
    folder, request = Path(sys.argv[1]), json.load(sys.stdin)
    try:
        if "inner" in request:
            answer = _write_inner_values(folder, request)
        else:
            answer = _write_outputs(folder, sys.argv[2], request)
    except Exception as error:  # ONNX Runtime's errors have no other base in common.
        message = str(error).replace(f"{folder}/case/more_outputs.onnx", "the file")
        sys.exit(
            f"ONNX Runtime fails, so there is nothing to compare with: {message.strip()}\n"
            "If the inputs are at fault, give your own with --input, or their sizes with --dim."
        )
    (folder / "answer.json").write_text(json.dumps(answer))


if __name__ == "__main__":
    main()
