#include "driver/data/frames.h"

#include <algorithm>
#include <random>

#include "support/error.h"
#include "support/quote.h"

namespace sylvite {
namespace {

enum SizeAxis : uint8_t { kHeight = 1, kWidth, kPixelBytes };

bool IsNv12(std::span<const TensorField> fields) {
  return fields.back().role == Port::Role::kChroma;
}

Tensor CopyRows(const uint8_t* bytes, int64_t rows, int64_t row_bytes, const Shape& shape) {
  const int64_t pitch = std::max(row_bytes, shape[1].range().min);
  Tensor plane(DType::kU8, {std::max(rows, shape[0].range().min), pitch});
  for (int64_t row = 0; row < rows; ++row)
    std::copy_n(bytes + row * row_bytes, row_bytes, plane.mutable_data<uint8_t>() + row * pitch);
  return plane;
}

}  // namespace

std::span<const TensorField> FrameFields(std::span<const TensorField> fields) {
  return fields.first(fields.size() > 2 && fields[2].role == Port::Role::kChroma ? 3 : 2);
}

std::vector<Tensor> PackFrame(std::span<const TensorField> fields, const Tensor& frame) {
  const int64_t pixel_bytes = fields[0].shape.value()[kPixelBytes].offset();
  std::vector<int64_t> extents = frame.extents();
  if (extents.size() == 2) extents.push_back(1);
  if (frame.dtype() != DType::kU8 || extents.size() != 3 || extents[2] != pixel_bytes ||
      (IsNv12(fields) && extents[0] % 3 != 0)) {
    throw UserError("input {} must be a frame, u8[{}], but is {}", Quote(fields[0].name),
                    IsNv12(fields)     ? "height*3/2,width"
                    : pixel_bytes == 1 ? "height,width"
                                       : "height,width,3",
                    ToString(frame.type()));
  }
  const int64_t height = IsNv12(fields) ? extents[0] / 3 * 2 : extents[0], width = extents[1];
  for (const auto& [axis, extent] : {std::pair(kHeight, height), {kWidth, width}}) {
    const Interval range = fields[0].shape.value()[axis].range();
    if (range.min <= extent && extent <= range.max) continue;
    throw UserError("input {} is a frame whose {} must be in {}..{}, but is {}",
                    Quote(fields[0].name), axis == kHeight ? "height" : "width", range.min,
                    range.max, extent);
  }
  const auto* bytes = frame.data<uint8_t>();
  std::vector<Tensor> tensors = {
      Tensor(DType::kU8, {0, height, width, pixel_bytes}),
      CopyRows(bytes, height, width * pixel_bytes, fields[1].shape.value())};
  if (IsNv12(fields))
    tensors.push_back(CopyRows(bytes + height * width, height / 2, width, fields[2].shape.value()));
  return tensors;
}

Tensor InventFrame(std::span<const TensorField> fields, uint64_t seed) {
  const Shape& size = fields[0].shape.value();
  const auto nearest = [&](SizeAxis axis, int64_t wanted) {
    return std::clamp(wanted, size[axis].range().min, size[axis].range().max);
  };
  const int64_t height = nearest(kHeight, 1080), pixel_bytes = size[kPixelBytes].offset();
  const int64_t widest = fields[1].shape.value()[1].range().max / pixel_bytes;
  Tensor frame(DType::kU8, {IsNv12(fields) ? height / 2 * 3 : height,
                            nearest(kWidth, std::min<int64_t>(1920, widest)), pixel_bytes});
  std::mt19937_64 random(seed);
  std::generate_n(frame.mutable_data<uint8_t>(), frame.count(),
                  [&] { return static_cast<uint8_t>(random()); });
  return frame;
}

}  // namespace sylvite
