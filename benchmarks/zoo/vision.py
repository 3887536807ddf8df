"""The zoo's image models."""

import timm
import torch
import torchvision
from torch import nn

from benchmarks.zoo.case import Case
from benchmarks.zoo.exporting import calibrate, export, quantize
from benchmarks.zoo.inputs import imagenet, photos


def classifier(module: nn.Module, dynamo: bool = False) -> Case:
    image = imagenet(1)
    model = export(module, {"image": image}, ["logits"], dynamo=dynamo)
    return Case(model, [{"image": image.numpy()}])


def mobilenet_v2() -> Case:
    module = timm.create_model("mobilenetv2_100")
    calibrate(module, imagenet(8))
    return classifier(module)


def mobilenet_v2_int8() -> Case:
    case = mobilenet_v2()
    feeds = [{"image": image[None].numpy()} for image in imagenet(8)]
    # Seven-bit weights, since AVX2 integer kernels can saturate on eight and so miss the graph.
    model = quantize(case.model, feeds, per_channel=True, reduce_range=True)
    return Case(model, case.feeds, rtol=0, atol=0.1, l2=0.04)


def resnet18() -> Case:
    return classifier(timm.create_model("resnet18.a1_in1k", pretrained=True), dynamo=True)


def resnet50() -> Case:
    return classifier(timm.create_model("resnet50.a1_in1k", pretrained=True))


def ssdlite() -> Case:
    module = torchvision.models.detection.ssdlite320_mobilenet_v3_large(
        weights_backbone=None, score_thresh=0.3
    )
    images = photos(8, 320)
    calibrate(module, images)
    # Sharpen the class scores and favour the background, so that only a few boxes pass.
    for branch in module.head.classification_head.module_list:
        conv = branch[-1]
        conv.weight -= conv.weight.mean(1, keepdim=True)
        conv.weight *= 2.5 / conv.weight.norm(dim=1, keepdim=True)
        conv.bias[::91] = 8.0
    for branch in module.head.regression_head.module_list:
        branch[-1].weight /= branch[-1].weight.norm(dim=1, keepdim=True)
    for result in module(images[:2]):
        gaps = -torch.cat([result["scores"], torch.tensor([module.score_thresh])]).diff()
        assert len(gaps) > 5 and gaps.min() > 3e-4, "too few boxes, or a near tie"
    outputs = ["boxes", "scores", "labels"]
    model = export(module, {"image": images[:1]}, outputs, {x: {0: "found"} for x in outputs})
    return Case(model, [{"image": image[None].numpy()} for image in images[:2]])
