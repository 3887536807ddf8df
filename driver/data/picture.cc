#include "driver/data/picture.h"

#include <libexif/exif-data.h>
#include <stb_image.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <span>

#include "ir/elements.h"
#include "support/error.h"
#include "support/files.h"

namespace sylvite {
namespace {

// EXIF's number for how the stored pixels are turned or mirrored. 1 is upright.
int OrientationOf(std::span<const uint8_t> file) {
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> exif(
      exif_data_new_from_data(file.data(), file.size()), exif_data_unref);
  const ExifEntry* entry =
      exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  const bool is_sound = entry != nullptr && entry->format == EXIF_FORMAT_SHORT && entry->size == 2;
  return is_sound ? exif_get_short(entry->data, exif_data_get_byte_order(exif.get())) : 1;
}

Tensor TurnUpright(const Tensor& stored, int orientation) {
  std::vector<int64_t> extents = stored.extents(), strides = RowMajorStrides(extents);
  int64_t start = 0;
  const auto mirror = [&](int axis, std::initializer_list<int> orientations) {
    if (std::ranges::count(orientations, orientation) == 0) return;
    start += (extents[axis] - 1) * strides[axis];
    strides[axis] = -strides[axis];
  };
  mirror(0, {3, 4, 6, 7});
  mirror(1, {2, 3, 7, 8});
  if (orientation >= 5 && orientation <= 8) {
    std::swap(extents[0], extents[1]);
    std::swap(strides[0], strides[1]);
  }
  return stored.Strided(extents, strides, start);
}

// As u8[height, width, 3].
Tensor ReadRgb(const std::filesystem::path& path) {
  const std::string bytes = ReadFile(path);
  const std::span file(reinterpret_cast<const uint8_t*>(bytes.data()),
                       std::min<size_t>(bytes.size(), INT32_MAX));
  int width = 0, height = 0, stored_channels = 0;
  const std::unique_ptr<uint8_t, decltype(&stbi_image_free)> pixels(
      stbi_load_from_memory(file.data(), static_cast<int>(file.size()), &width, &height,
                            &stored_channels, 3),
      stbi_image_free);
  if (!pixels) {
    throw UserError(
        "{}: this is not a whole PNG or JPEG picture with sides of up to {} pixels ({})",
        path.string(), kMostFrameSide, stbi_failure_reason());
  }
  Tensor stored(DType::kU8, {height, width, 3});
  std::copy_n(pixels.get(), stored.count(), stored.mutable_data<uint8_t>());
  return TurnUpright(stored, OrientationOf(file));
}

double Brightness(const uint8_t* rgb, const YuvCoding& coding) {
  return coding.red * rgb[0] + coding.green() * rgb[1] + coding.blue * rgb[2];
}

uint8_t ToByte(double value) {
  return static_cast<uint8_t>(std::lround(std::clamp(value, 0.0, 255.0)));
}

// An odd row or column at the end is dropped.
Tensor ToNv12(const Tensor& rgb, const YuvCoding& coding) {
  const int64_t height = rgb.extents()[0] / 2 * 2, width = rgb.extents()[1] / 2 * 2;
  const auto [y_step, u_step, v_step] = coding.Steps();
  Tensor frame(DType::kU8, {height / 2 * 3, width});
  uint8_t *luma = frame.mutable_data<uint8_t>(), *chroma = luma + height * width;
  for (int64_t top = 0; top < height; top += 2) {
    for (int64_t left = 0; left < width; left += 2) {
      double bluer = 0, redder = 0;
      for (int corner = 0; corner < 4; ++corner) {
        const int64_t row = top + corner / 2, column = left + corner % 2;
        const uint8_t* pixel = rgb.data<uint8_t>() + (row * rgb.extents()[1] + column) * 3;
        const double brightness = Brightness(pixel, coding);
        luma[row * width + column] = ToByte(coding.black() + y_step * brightness);
        bluer += (pixel[2] - brightness) / 4;
        redder += (pixel[0] - brightness) / 4;
      }
      *chroma++ = ToByte(128 + u_step * bluer);
      *chroma++ = ToByte(128 + v_step * redder);
    }
  }
  return frame;
}

}  // namespace

bool IsPicture(const std::filesystem::path& path) {
  const std::string extension = ExtensionOf(path);
  return extension == ".png" || extension == ".jpg" || extension == ".jpeg";
}

Tensor ReadPictureAsFrame(const std::filesystem::path& path, const Camera& camera) {
  Tensor rgb = ReadRgb(path);
  const int64_t height = rgb.extents()[0], width = rgb.extents()[1];
  if (camera.format == Camera::Format::kRgb) return rgb;
  if (camera.format == Camera::Format::kBgr)
    return rgb.Strided(rgb.extents(), {3 * width, 3, -1}, 2);
  if (camera.format == Camera::Format::kNv12) return ToNv12(rgb, camera.yuv);
  Tensor grey(DType::kU8, {height, width});
  for (int64_t i = 0; i < grey.count(); ++i)
    grey.mutable_data<uint8_t>()[i] = ToByte(Brightness(rgb.data<uint8_t>() + 3 * i, {}));
  return grey;
}

}  // namespace sylvite
