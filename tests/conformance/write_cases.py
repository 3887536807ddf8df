"""Writes ONNX's backend tests as folders. The node tests are generated; the others are copied."""

import json
import shutil
import sys
import warnings
from pathlib import Path

import onnx
from onnx import numpy_helper
from onnx.backend.test.loader import DATA_DIR, load_model_tests

SERIALISERS = {
    "map_type": numpy_helper.from_dict,
    "optional_type": numpy_helper.from_optional,
    "sequence_type": numpy_helper.from_list,
    "tensor_type": numpy_helper.from_array,
}


def write_values(folder, role, values, declarations):
    for k, (value, declared) in enumerate(zip(values, declarations, strict=True)):
        if not isinstance(value, onnx.TensorProto):
            value = SERIALISERS[declared.type.WhichOneof("value")](value, declared.name)
        (folder / f"{role}_{k}.pb").write_bytes(value.SerializeToString())


def write_case(folder, case):
    for number, (inputs, outputs) in enumerate(case.data_sets):
        data = folder / f"test_data_set_{number}"
        data.mkdir(parents=True)
        write_values(data, "input", inputs, case.model.graph.input)
        write_values(data, "output", outputs, case.model.graph.output)
    onnx.save(case.model, folder / "model.onnx")
    (folder / "case.json").write_text(json.dumps({"rtol": case.rtol, "atol": case.atol}))


def main(out, pytorch_cases):
    # The generators overflow and divide by zero on purpose.
    warnings.simplefilter("ignore")
    for case in load_model_tests(kind="node"):
        write_case(out / "node" / case.name, case)
    shutil.copytree(Path(DATA_DIR, "simple"), out / "simple")
    for suite in "pytorch-converted", "pytorch-operator":
        shutil.copytree(pytorch_cases / suite, out / suite)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
