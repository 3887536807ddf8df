"""Networks of many families, with seeded weights, in which to look for slow kernels."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import timm
import torch
import torchvision
import transformers
from torch import Tensor, nn

from benchmarks.zoo.case import Case, reference
from benchmarks.zoo.exporting import calibrate, export
from benchmarks.zoo.inputs import photos, voice


class FirstOutput(nn.Module):
    """Keeps the main result of a module that returns a dictionary."""

    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module = module

    def forward(self, x: Tensor) -> Tensor:
        result = self.module(x)
        return next(iter(result.values())) if isinstance(result, dict) else result


def case_of(module: nn.Module, batch: Tensor, any_size: bool = False) -> Case:
    """The first of the batch is the input, and all of it sets the batch norms' statistics."""
    module = FirstOutput(module)
    calibrate(module, batch)
    axes = {"input": {2: "height", 3: "width"}} if any_size else None
    model = export(module, {"input": batch[:1]}, ["output"], axes)
    feed = {"input": batch[:1].numpy()}
    (output,) = reference(model).run(None, feed)
    return Case(model, [feed], atol=2e-3 * float(abs(output).max()), l2=1e-3)


def from_timm(name: str, side: int = 224, any_size: bool = False) -> Case:
    return case_of(timm.create_model(name), photos(4, side), any_size)


def from_torchvision(name: str, side: int = 224, any_size: bool = False, **options: Any) -> Case:
    return case_of(torchvision.models.get_model(name, **options), photos(4, side), any_size)


def from_transformers(kind: str, batch: Callable[[], Tensor], **sizes: Any) -> Case:
    module_type = getattr(transformers, kind)
    return case_of(module_type(module_type.config_class(**sizes)), batch())


def tokens() -> Tensor:
    return torch.randint(1000, (2, 128))


def speech() -> Tensor:
    return torch.tensor(voice(2))[None]


TIMM = (
    "convnext_atto",
    "deit_tiny_patch16_224",
    "densenet121",
    "dla46_c",
    "edgenext_xx_small",
    "efficientformerv2_s0",
    "efficientnet_b0",
    "efficientvit_b0",
    "fastvit_t8",
    "ghostnet_100",
    "hrnet_w18_small",
    "levit_128s",
    "mixnet_s",
    "mobilenetv3_large_100",
    "mobilevit_xxs",
    "poolformer_s12",
    "pvt_v2_b0",
    "regnety_004",
    "resnext26ts",
    "swin_tiny_patch4_window7_224",
    "xcit_nano_12_p16_224",
)
TEXT_SIZES = {
    "vocab_size": 1000,
    "hidden_size": 256,
    "num_hidden_layers": 4,
    "num_attention_heads": 4,
    "intermediate_size": 1024,
}
NETWORKS: Mapping[str, Callable[[], Case]] = {name: partial(from_timm, name) for name in TIMM} | {
    "mobilenetv3_any_size": partial(from_timm, "mobilenetv3_large_100", any_size=True),
    "deeplabv3": partial(
        from_torchvision, "deeplabv3_mobilenet_v3_large", 256, weights_backbone=None
    ),
    "deeplabv3_any_size": partial(
        from_torchvision, "deeplabv3_mobilenet_v3_large", 256, any_size=True, weights_backbone=None
    ),
    "lraspp": partial(from_torchvision, "lraspp_mobilenet_v3_large", 256, weights_backbone=None),
    "googlenet": partial(from_torchvision, "googlenet", aux_logits=False, init_weights=False),
    "shufflenet_v2": partial(from_torchvision, "shufflenet_v2_x1_0"),
    "squeezenet": partial(from_torchvision, "squeezenet1_1"),
    "segformer": partial(
        from_transformers, "SegformerForSemanticSegmentation", partial(photos, 2, 256)
    ),
    "deberta": partial(from_transformers, "DebertaV2Model", tokens, **TEXT_SIZES),
    "roformer": partial(from_transformers, "RoFormerModel", tokens, **TEXT_SIZES),
    "wav2vec2": partial(
        from_transformers, "Wav2Vec2Model", speech, conv_dim=[128] * 7, **TEXT_SIZES
    ),
}

# No schedule or pass has been fitted to these, so they show what a new network can expect. One that
# leads to a change moves to the list above.
HELD_OUT: Mapping[str, Callable[[], Case]] = {
    name: partial(from_timm, name)
    for name in (
        "convnextv2_atto",
        "cs3darknet_focus_s",
        "hgnetv2_b0",
        "inception_next_atto",
        "mobilenetv4_conv_small",
        "repvit_m0_9",
        "resnet26d",
        "tiny_vit_5m_224",
    )
} | {
    "mnasnet": partial(from_torchvision, "mnasnet1_0"),
    "convbert": partial(
        from_transformers, "ConvBertModel", tokens, embedding_size=256, **TEXT_SIZES
    ),
}
