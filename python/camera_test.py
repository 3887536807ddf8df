"""--camera, against the same steps in NumPy and Pillow."""

import numpy as np
from PIL import Image, ImageOps

import sylvite
from shared_test import FolderTest, parse


def identity(shape, dtype="float"):
    return f"g ({dtype}[{shape}] x) => ({dtype}[{shape}] y) {{ y = Identity(x) }}"


def noise(*shape):
    return np.random.default_rng(shape).integers(0, 256, shape, np.uint8)


def resize(image, height, width):
    for axis, extent in enumerate((height, width)):
        length = image.shape[axis]
        at = (np.arange(extent) + 0.5) * length / extent - 0.5
        image = np.apply_along_axis(lambda v, at=at: np.interp(at, range(len(v)), v), axis, image)
    return image


def letterbox(image, height, width, fill):
    scale = min(height / image.shape[0], width / image.shape[1])
    rows, columns = (max(1, int(side * scale + 0.5)) for side in image.shape[:2])
    top, left = (height - rows) // 2, (width - columns) // 2
    boxed = np.full((height, width, image.shape[2]), float(fill))
    boxed[top : top + rows, left : left + columns] = resize(image, rows, columns)
    return boxed


def convert(model, frame):
    return model.run(None, {"x": frame})[0]


class CameraTest(FolderTest):
    def test_frames_of_any_size_are_resized_and_normalised(self):
        camera = "bgr,mean=0.4,0.5,0.6,deviation=0.2,0.3,0.4"
        model = sylvite.compile(parse(identity("n,3,20,37")), cameras={"x": camera})
        for size in (1, 1), (20, 37), (7, 90), (131, 19), (270, 480):
            frame = noise(*size, 3)
            want = (resize(frame[..., ::-1], 20, 37) / 255 - [0.4, 0.5, 0.6]) / [0.2, 0.3, 0.4]
            np.testing.assert_allclose(convert(model, frame)[0], want.transpose(2, 0, 1), atol=1e-5)

    def test_a_letterbox_with_a_pitch_and_channels_last(self):
        model = sylvite.compile(
            parse(identity("1,24,32,3")),
            cameras={"x": "rgb,fit=letterbox,fill=7,order=bgr,range=255"},
            dims={"x.pitch": 601},
        )
        for size in (50, 200), (90, 31), (1, 200), (3, 4):
            frame = noise(*size, 3)
            want = letterbox(frame[..., ::-1], 24, 32, 7)
            np.testing.assert_allclose(convert(model, frame)[0], want, atol=1e-3)

    def test_nv12_by_the_published_coefficients(self):
        codings = {
            "bt601": (16, [[1.1644, 0, 1.5960], [1.1644, -0.3918, -0.8130], [1.1644, 2.0172, 0]]),
            "bt709": (16, [[1.1644, 0, 1.7927], [1.1644, -0.2132, -0.5329], [1.1644, 2.1124, 0]]),
            "bt601-full": (0, [[1, 0, 1.402], [1, -0.3441, -0.7141], [1, 1.772, 0]]),
        }
        frame = noise(45, 52)
        chroma = frame[30:].reshape(15, 26, 2).repeat(2, 0).repeat(2, 1)
        yuv = np.dstack([frame[:30], chroma])
        for name, (black, matrix) in codings.items():
            # Resized planes are rounded to bytes, and half a step in each comes to 1.64 in blue.
            for shape, error in ((30, 52), 0.05), ((11, 64), 1.7):
                graph = parse(identity("{},{},3".format(*shape)))
                model = sylvite.compile(graph, cameras={"x": f"nv12,yuv={name},range=255"})
                want = (resize(yuv, *shape) - [black, 128, 128]) @ np.transpose(matrix)
                np.testing.assert_allclose(convert(model, frame), want.clip(0, 255), atol=error)

    def test_grey_and_colour_meet_either_way_and_bytes_round(self):
        grey, colour = noise(9, 8), noise(9, 8, 3)
        model = sylvite.compile(parse(identity("1,3,9,8", "uint8")), cameras={"x": "grey"})
        np.testing.assert_array_equal(convert(model, grey)[0], [grey] * 3)
        model = sylvite.compile(parse(identity("1,9,8,1", "int8")), cameras={"x": "rgb,mean=128"})
        want = colour @ [[0.299], [0.587], [0.114]] - 128
        np.testing.assert_allclose(convert(model, colour)[0], want, atol=0.501)

    def test_frames_that_do_not_fit_are_refused(self):
        model = sylvite.compile(parse(identity("1,3,8,8")), cameras={"x": "nv12"})
        for frame, words in [
            (noise(6, 5), "must be even"),
            (noise(4, 4), r"\[height\*3/2,width\]"),
            (noise(3, 16386), "x.width must be in 1..16384"),
            (np.zeros((6, 4), np.float32), "must be uint8"),
        ]:
            with self.assertRaisesRegex(sylvite.RunError, words):
                convert(model, frame)

    def test_settings_that_cannot_be_meant_are_refused(self):
        for shape, camera, words in [
            ("1,3,8,8", "yuyv", "the format must be one of bgr, gray, grey, nv12, rgb"),
            ("1,3,8,8", "rgb,std=2", 'no setting "std"'),
            ("1,3,8,8", "rgb,mean=1,2", "one number or three"),
            ("1,3,8,8", "rgb,mean=127.5", "add range=255"),
            ("1,3,8,8", "rgb,deviation=0", "above 0"),
            ("1,3,h,w", "rgb", "give it with --shape"),
            ("1,3,8,3", "rgb", "layout=nchw or layout=nhwc"),
            ("2,3,8,8", "rgb", "one image"),
            ("1,4,8,8", "rgb", "1 or 3 channels"),
        ]:
            with self.assertRaisesRegex(sylvite.CompileError, words):
                sylvite.compile(parse(identity(shape)), cameras={"x": camera})

    def run_on(self, file, camera="rgb"):
        self.sylvite("run", "m.onnx", f"--camera=x={camera}", "--input", file, "-o", "out")
        return np.load(self.folder / "out/y.npy")

    def test_run_takes_pictures_in_each_format(self):
        self.save(identity("12,16,3", "uint8"))
        blocks = noise(6, 8, 3).repeat(2, 0).repeat(2, 1)
        Image.fromarray(blocks).convert("RGBA").save(self.folder / "a.PNG")
        for camera, error in ("rgb", 0), ("bgr", 0), ("nv12", 2), ("nv12,yuv=bt709-full", 2):
            np.testing.assert_allclose(self.run_on("a.PNG", camera), blocks, atol=error)
        self.assertIn("--camera", self.sylvite("run", "m.onnx", "--input=a.PNG", status=1))

    def test_a_photo_is_turned_upright_and_must_be_whole(self):
        self.save(identity("16,16,3", "uint8"))
        picture, exif = Image.fromarray(noise(16, 24, 3)), Image.Exif()
        for exif[0x0112] in range(1, 9):
            picture.save(self.folder / "a.jpg", exif=exif, subsampling=0)
            with Image.open(self.folder / "a.jpg") as stored:
                want = resize(np.asarray(ImageOps.exif_transpose(stored)), 16, 16)
            np.testing.assert_allclose(self.run_on("a.jpg"), want, atol=3)
        (self.folder / "cut.jpg").write_bytes((self.folder / "a.jpg").read_bytes()[:-100])
        printed = self.sylvite("run", "m.onnx", "--camera=x=rgb", "--input=cut.jpg", status=1)
        self.assertIn("cut.jpg: this is not a whole PNG or JPEG", printed)
