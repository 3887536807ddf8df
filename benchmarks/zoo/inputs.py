"""Realistic, repeatable inputs: photographs, speech and prose."""

import math

import numpy as np
import skimage
import timm
import torch
import torchvision
from tokenizers import Tokenizer
from torch import Tensor
from transformers import audio_utils

from benchmarks.zoo.case import Feed

PHOTOS = ("chelsea", "coffee", "astronaut", "rocket")


PROSE = (
    "The weather station on the ridge runs from one small solar panel. Every ten minutes it wakes, "
    "reads the wind and the temperature, and decides whether a storm is coming. It has no network "
    "for most of the winter, so the forecast must be made on the spot, by a processor that is "
    "slower than the one in a cheap telephone. The farmers in the valley do not care how it works. "
    "They want to know when to bring the sheep down, and they remember every night that it was "
    "wrong. In spring an engineer climbs up with a new battery, copies the records, clears the "
    "nest out of the rain gauge, and walks home again before it gets dark."
)


def photos(count: int, size: int) -> Tensor:
    """Returns seeded crops of scikit-image's photographs, NCHW in [0, 1]."""
    rng = np.random.default_rng(0)
    crops = []
    for index in range(count):
        image = getattr(skimage.data, PHOTOS[index % len(PHOTOS)])()
        side = int(min(image.shape[:2]) * rng.uniform(0.7, 1))
        top, left = (rng.integers(extent - side + 1) for extent in image.shape[:2])
        crop = image[top : top + side, left : left + side]
        crops.append(skimage.transform.resize(crop, (size, size)))
    return torch.tensor(np.stack(crops), dtype=torch.float32).permute(0, 3, 1, 2).contiguous()


def imagenet(count: int) -> Tensor:
    mean, std = timm.data.IMAGENET_DEFAULT_MEAN, timm.data.IMAGENET_DEFAULT_STD
    return torchvision.transforms.functional.normalize(photos(count, 224), mean, std)


def voice(seconds: int, rate: int = 16000, seed: int = 0) -> np.ndarray:
    """Returns babble: four vowels a second on a gliding pitch, over faint noise."""
    rng = np.random.default_rng(seed)
    t = np.arange(seconds * rate) / rate
    pitch = rng.uniform(110, 170) * (1 + 0.15 * np.sin(2 * np.pi * 1.3 * t))
    phase = 2 * np.pi * np.cumsum(pitch) / rate
    knots = np.arange(4 * seconds + 1) / 4
    bands = (300, 800), (900, 2200), (2400, 3000)
    formants = [np.interp(t, knots, rng.uniform(*band, len(knots))) for band in bands]
    wave = sum(
        np.sin(k * phase) / k / (1 + ((k * pitch - formant) / 90) ** 2)
        for k in range(1, 20)
        for formant in formants
    )
    wave *= np.sin(4 * np.pi * t) ** 2
    return (0.5 * wave / np.abs(wave).max() + rng.normal(0, 2e-3, len(t))).astype(np.float32)


def mfcc(wave: np.ndarray) -> np.ndarray:
    """Returns 49 frames of 10 cepstral coefficients for one second at 16 kHz."""
    bank = audio_utils.mel_filter_bank(257, 40, 20, 4000, 16000)
    window = audio_utils.window_function(480)
    mels = audio_utils.spectrogram(
        wave, window, 480, 320, 512, center=False, mel_filters=bank, log_mel="log"
    )
    dct = np.cos(np.pi / 40 * np.outer(np.arange(40) + 0.5, np.arange(10))) * math.sqrt(2 / 40)
    return (mels.T @ dct).astype(np.float32)


def token_batch(tokenizer: Tokenizer, batch: int, length: int) -> Feed:
    """Tokenises PROSE; each row after the first is shorter, and padded."""
    tokenizer.enable_padding(length=length)
    rows = []
    for row in range(batch):
        tokenizer.enable_truncation(length - 7 * row)
        rows.append(tokenizer.encode(PROSE.split(". ", row)[-1]))
    return {
        "input_ids": np.array([row.ids for row in rows], np.int64),
        "attention_mask": np.array([row.attention_mask for row in rows], np.int64),
    }
