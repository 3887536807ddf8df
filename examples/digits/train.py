"""Trains the digit classifier, and writes model.onnx and test_data_set_0 beside this file.

    toolchains/python examples/digits/train.py

The data is scikit-learn's copy of "Optical Recognition of Handwritten Digits", by E. Alpaydin
(UCI Machine Learning Repository): 1,797 images of 8x8 pixels, each from 0 to 16.
"""

from pathlib import Path

import onnx
import torch
from sklearn.datasets import load_digits
from torch import Tensor, nn

FOLDER = Path(__file__).parent
HELD_OUT = 360
EPOCHS = 30
BATCH = 32
TEST_IMAGES = 10


def network() -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(1, 16, 3, padding=1),
        nn.ReLU(),
        nn.MaxPool2d(2),
        nn.Conv2d(16, 32, 3, padding=1),
        nn.ReLU(),
        nn.AvgPool2d(2),
        nn.Flatten(),
        nn.Linear(32 * 2 * 2, 10),
    )


def train(module: nn.Module, images: Tensor, labels: Tensor) -> None:
    optimizer = torch.optim.AdamW(module.parameters(), lr=5e-3)
    for _ in range(EPOCHS):
        for rows in torch.randperm(len(images)).split(BATCH):
            optimizer.zero_grad()
            nn.functional.cross_entropy(module(images[rows]), labels[rows]).backward()
            optimizer.step()


def export(module: nn.Module, images: Tensor) -> None:
    """Writes the model, and `images` with PyTorch's answers as its test data."""
    torch.onnx.export(
        module,
        (images,),
        FOLDER / "model.onnx",
        input_names=["image"],
        output_names=["probabilities"],
        dynamic_axes={"image": {0: "batch"}, "probabilities": {0: "batch"}},
        opset_version=17,
        dynamo=False,
    )
    data = FOLDER / "test_data_set_0"
    data.mkdir(exist_ok=True)
    for file, name, tensor in (
        ("input_0.pb", "image", images),
        ("output_0.pb", "probabilities", module(images).detach()),
    ):
        onnx.save_tensor(onnx.numpy_helper.from_array(tensor.numpy(), name), data / file)


def main() -> None:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    digits = load_digits()
    images = torch.tensor(digits.images / 16, dtype=torch.float32).unsqueeze(1)
    labels = torch.tensor(digits.target)
    module = network()
    train(module, images[:-HELD_OUT], labels[:-HELD_OUT])

    classifier = nn.Sequential(*module, nn.Softmax(1)).eval()
    right = (classifier(images[-HELD_OUT:]).argmax(1) == labels[-HELD_OUT:]).sum()
    print(f"{right} of {HELD_OUT} held-out images are classified correctly")
    export(classifier, images[-TEST_IMAGES:])


if __name__ == "__main__":
    main()
