"""A zoo case, and how it is written in the ONNX backend-test layout."""

import json
import math
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import onnx
import onnxruntime as ort
from onnx import numpy_helper

Feed = dict[str, np.ndarray]


@dataclass
class Case:
    """A model with its inputs. The first feed is the one to time."""

    model: onnx.ModelProto
    feeds: list[Feed]
    dims: dict[str, int] = field(default_factory=dict)
    rtol: float = 1e-3
    atol: float = 1e-4
    l2: float | None = None  # Also bounds norm(got - want) / norm(want), where atol must be loose.


def reference(model: onnx.ModelProto, profile: Path | None = None) -> ort.InferenceSession:
    """Returns a session that runs the graph as written, node by node."""
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    # Otherwise integer products saturate on a CPU that has AVX2 and no VNNI.
    options.add_session_config_entry("session.x64quantprecision", "1")
    if profile:
        options.enable_profiling = True
        options.profile_file_prefix = str(profile)
        options.add_session_config_entry("session.disable_prepacking", "1")  # Shows weight shapes.
    return ort.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])


def node_macs(op: str, inputs: list[list[int]], outputs: list[list[int]]) -> int:
    match op:
        case "Conv" | "ConvInteger":
            return math.prod(outputs[0]) * math.prod(inputs[1][1:])
        case "QLinearConv":
            return math.prod(outputs[0]) * math.prod(inputs[3][1:])
        case "ConvTranspose":
            return math.prod(inputs[0]) * math.prod(inputs[1][1:])
        case "MatMul" | "MatMulInteger" | "MatMulNBits":
            return math.prod(outputs[0]) * inputs[0][-1]
        case "Gemm":
            return math.prod(inputs[0]) * outputs[0][1]
        case "GRU" | "LSTM":
            return math.prod(inputs[0][:2]) * (math.prod(inputs[1]) + math.prod(inputs[2]))
    return 0


def count_macs(model: onnx.ModelProto, feed: Feed) -> int:
    """Counts multiply-adds from a profile, so loop trips and taken branches count as they ran."""
    with tempfile.TemporaryDirectory() as folder:
        session = reference(model, Path(folder, "profile"))
        session.run(None, feed)
        events = json.loads(Path(session.end_profiling()).read_text())
    total = 0
    for args in (event["args"] for event in events if "input_type_shape" in event["args"]):
        inputs, outputs = (
            [shape for tensor in args[key] for shape in tensor.values()]
            for key in ("input_type_shape", "output_type_shape")
        )
        total += node_macs(args["op_name"], inputs, outputs)
    return total


def write(case: Case, folder: Path) -> None:
    folder.mkdir(parents=True)
    onnx.save(case.model, folder / "model.onnx")
    # onnx's checker knows nothing of what ONNX Runtime's tools write.
    if all(opset.domain != "com.microsoft" for opset in case.model.opset_import):
        onnx.checker.check_model(folder / "model.onnx")
    macs = count_macs(case.model, case.feeds[0])
    session = reference(case.model)
    for index, feed in enumerate(case.feeds):
        data = folder / f"test_data_set_{index}"
        data.mkdir()
        inputs = {x.name: feed[x.name] for x in session.get_inputs()}
        outputs = {
            x.name: y for x, y in zip(session.get_outputs(), session.run(None, feed), strict=True)
        }
        for kind, tensors in ("input", inputs), ("output", outputs):
            for j, (name, array) in enumerate(tensors.items()):
                onnx.save_tensor(numpy_helper.from_array(array, name), data / f"{kind}_{j}.pb")
    facts = {"dims": case.dims, "rtol": case.rtol, "atol": case.atol, "l2": case.l2, "macs": macs}
    (folder / "case.json").write_text(json.dumps(facts, indent=2) + "\n")
