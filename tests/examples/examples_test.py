import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
import skimage
import transformers
from PIL import Image
from scipy.io import wavfile

from benchmarks.zoo.inputs import voice
from examples.chat import chat
from examples.detect import detect
from examples.transcribe import transcribe

EXPORTS = Path(os.environ["SYLVITE_CACHE"], "examples")


def printed_by(example, *arguments, text=""):
    folder = EXPORTS / example.MODEL
    command = [sys.executable, example.__file__, "--folder", folder, "--threads", "2", *arguments]
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


class ExamplesTest(unittest.TestCase):
    def test_a_chat_of_two_turns(self):
        questions = ["What is 2 + 3?", "Say hello."]
        generate = transformers.pipeline("text-generation", chat.MODEL, dtype="float32")
        messages = []
        for question in questions:
            messages.append({"role": "user", "content": question})
            (answer,) = generate(messages, do_sample=False, max_new_tokens=chat.LONGEST_ANSWER)
            messages = answer["generated_text"]
        self.assertEqual(
            printed_by(chat, "--weights", "f16", text="\n".join(questions)),
            "".join(message["content"] + "\n" for message in messages[1::2]),
        )

    def test_a_transcript(self):
        sound = voice(3)
        processor = transformers.WhisperProcessor.from_pretrained(transcribe.MODEL)
        model = transformers.WhisperForConditionalGeneration.from_pretrained(transcribe.MODEL)
        features = processor(sound, sampling_rate=16000, return_tensors="pt")
        want = processor.decode(model.generate(**features)[0], skip_special_tokens=True).strip()
        self.assertTrue(want)
        with tempfile.NamedTemporaryFile(suffix=".wav") as file:
            wavfile.write(file, 16000, sound)
            self.assertEqual(printed_by(transcribe, file.name), want + "\n")

    def test_boxes_lie_where_transformers_puts_them(self):
        picture = Image.fromarray(skimage.data.astronaut()).resize((960, 960))
        letterboxed = Image.new("RGB", (640, 480), (114, 114, 114))
        letterboxed.paste(picture.reduce(2), (80, 0))
        find = transformers.pipeline("object-detection", detect.MODEL)
        find.image_processor.do_resize = False
        want = find(letterboxed)
        person = max((x for x in want if x["label"] == "person"), key=lambda x: x["score"])
        with tempfile.TemporaryDirectory() as folder:
            picture.save(f"{folder}/a.png")
            printed = printed_by(detect, f"{folder}/a.png", f"{folder}/b.png")
            (line,) = [line for line in printed.splitlines() if line.startswith("person")]
            box = json.loads(line.partition(" at ")[2])
            corners = (np.array([*person["box"].values()]) - [80, 0, 80, 0]) * 2
            np.testing.assert_allclose(box, corners, atol=4)
            with Image.open(f"{folder}/b.png") as marked:
                self.assertEqual(marked.getpixel((box[0] + 1, 540)), (255, 0, 0))

    def test_every_form_of_wav_gives_the_same_sound(self):
        def tone(rate):
            return 0.5 * np.sin(2 * np.pi * 440 * np.arange(rate) / rate)

        for rate, samples in {
            8000: (128 + 128 * tone(8000)).round().astype(np.uint8),
            44100: np.stack([tone(44100) * 2**15] * 2, axis=1).astype(np.int16),
            48000: (tone(48000) * 2**31).astype(np.int32),
        }.items():
            with tempfile.NamedTemporaryFile(suffix=".wav") as file:
                wavfile.write(file, rate, samples)
                got = transcribe.read_wav(Path(file.name))
            np.testing.assert_allclose(got[50:-50], tone(16000)[50:-50], atol=0.01)

    def test_a_long_sound_is_cut_where_it_is_quiet(self):
        sound = np.ones(70 * 16000)
        sound[27 * 16000 : 27 * 16000 + 1600] = 0
        lengths = [len(part) for part in transcribe.windows(sound)]
        self.assertEqual((lengths[0], sum(lengths)), (27 * 16000 + 800, len(sound)))
        self.assertLessEqual(max(lengths), transcribe.WINDOW)


if __name__ == "__main__":
    result = unittest.main(exit=False).result
    failed = len(result.failures + result.errors)
    print(f"{result.testsRun - failed} passed, {failed} failed")
    sys.exit(failed != 0)
