"""Models of other kinds and from other exporters than the twelve."""

import json
import tempfile

import numpy as np
import onnx
import skimage
import transformers

from benchmarks.zoo import text
from benchmarks.zoo.case import Case
from benchmarks.zoo.exporting import export, published
from benchmarks.zoo.inputs import PROSE, imagenet, voice


def magika() -> Case:
    def features(content: str) -> list[int]:
        """Returns the first and last 1,024 bytes, with the padding between them."""
        start, end = content.encode()[:1024], content.encode()[-1024:]
        return [*start, *[256] * (2048 - len(start) - len(end)), *end]

    table = "\n".join(f"{n},{n * n},{n**0.5:.3f}" for n in range(200))
    files = [PROSE, table, json.dumps(dict(enumerate(PROSE.split())), indent=2)]
    rows = np.array([features(content) for content in files], np.int32)
    model = published("magika", "magika/models/standard_v3_3/model.onnx")
    return Case(model, [{"bytes": rows[:1]}, {"bytes": rows}], {"unk__214": 4}, atol=1e-6)


def basic_pitch() -> Case:
    model = published("basic-pitch", "basic_pitch/saved_models/icassp_2022/nmp.onnx")
    clips = np.stack([voice(2, 22050, seed)[:43844, None] for seed in range(3)])
    name = model.graph.input[0].name
    # The logarithm of a near-silent band magnifies rounding: ONNX Runtime's own outputs move by
    # 4e-4 when the input moves by one ulp.
    return Case(model, [{name: clips[:1]}, {name: clips[1:]}], {"unk__749": 4}, atol=1e-3)


def scanned_page(rows: slice, height: int, width: int) -> np.ndarray:
    """Returns part of scikit-image's page of text, CHW in [-1, 1]."""
    part = skimage.transform.resize(skimage.data.page()[rows], (height, width))
    return np.stack([part * 2 - 1] * 3).astype(np.float32)


def ppocr(part: str) -> onnx.ModelProto:
    path = f"rapidocr_onnxruntime/models/ch_PP-OCRv4_{part}_infer.onnx"
    return published("rapidocr-onnxruntime", path)


def ppocr_detector() -> Case:
    feeds = [{"x": scanned_page(slice(None), *size)[None]} for size in ((192, 384), (96, 160))]
    dims = {f"p2o.DynamicDimension.{axis}": bound for axis, bound in enumerate((2, 960, 960))}
    return Case(ppocr("det"), feeds, dims)


def ppocr_recognizer() -> Case:
    lines = slice(8, 36), slice(46, 66)
    feeds = [
        {"x": scanned_page(lines[0], 48, 320)[None]},
        {"x": np.stack([scanned_page(line, 48, 200) for line in lines])},
    ]
    dims = {"p2o.DynamicDimension.0": 4, "x[2]": 48, "p2o.DynamicDimension.1": 960}
    return Case(ppocr("rec"), feeds, dims)


def sklearn_wine() -> Case:
    from skl2onnx import to_onnx
    from sklearn import datasets, ensemble, impute, linear_model, pipeline, preprocessing, svm

    wine = datasets.load_wine()
    rows = wine.data.astype(np.float32)
    rows[np.random.default_rng(0).random(rows.shape) < 0.05] = np.nan
    voters = [
        ("forest", ensemble.RandomForestClassifier(30, random_state=0)),
        ("boosting", ensemble.GradientBoostingClassifier(n_estimators=20, random_state=0)),
        ("linear", linear_model.LogisticRegression()),
    ]
    classifier = pipeline.make_pipeline(
        impute.SimpleImputer(),
        preprocessing.StandardScaler(),
        ensemble.StackingClassifier(voters, svm.SVC(), cv=2),
    )
    classifier.fit(rows[::2], wine.target_names[wine.target[::2]])
    model = to_onnx(classifier, rows[:1], "wine", options={"zipmap": False}, target_opset=18)
    return Case(model, [{"X": rows[1::2]}, {"X": rows[1:2]}], {"X[0]": 128}, atol=1e-5)


def dinov2_small() -> Case:
    module = transformers.AutoModel.from_pretrained("facebook/dinov2-small")
    image = imagenet(1)
    outputs = ["last_hidden_state", "pooler_output"]
    model = export(module, {"pixel_values": image}, outputs, dynamo=True, opset=23)
    return Case(model, [{"pixel_values": image.numpy()}], atol=1e-3)


def minilm_fused() -> Case:
    from onnxruntime.transformers import optimizer

    case = text.minilm()
    fused = optimizer.optimize_model(case.model, "bert", num_heads=12, hidden_size=384, opt_level=0)
    assert fused.get_fused_operator_statistics()["Attention"] == 6, "the optimiser has not fused it"
    with tempfile.NamedTemporaryFile(suffix=".onnx") as file:
        fused.save_model_to_file(file.name)  # This sorts the nodes, and imports their domain.
        return Case(onnx.load(file.name), case.feeds, case.dims)
