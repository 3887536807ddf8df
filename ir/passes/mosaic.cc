#include "ir/passes/mosaic.h"

#include <algorithm>

namespace sylvite {
namespace {

// Pixel (y, x) of the result is the one of `images` with the number `picks[y, x]`, or zero for -1.
const Value* PickPixels(Builder& b, const Value* images, const Ints& extents, const Ints& picks) {
  const Shape& from = images->shape();
  const Shape flat = {from[0], std::ssize(picks), from[3]};
  const Value* numbers = b.Literal(Tensor::FromInts(DType::kI32, {1, std::ssize(picks), 1}, picks));
  const Value* pixels = b.Emit(Reshape{{from[0], from[1] * from[2], from[3]}}, {images});
  pixels = b.Emit(Gather{1}, {pixels, b.BroadcastTo(numbers, flat)});
  if (std::ranges::min(picks) < 0) {
    const Value* is_gap = b.Apply(Fn::kLt, {numbers, b.IntScalar(DType::kI32, 0)});
    pixels = b.Apply(Fn::kSelect, {is_gap, b.Scalar(pixels->dtype(), 0), pixels});
  }
  return b.Emit(Reshape{{from[0], extents[0], extents[1], from[3]}}, {pixels});
}

}  // namespace

std::optional<Mosaic> Mosaic::Of(const Sliding& sliding, const Value* images) {
  // Two tables of this many pixels join the weights.
  constexpr int64_t kMostPixels = 1 << 16;
  const Ints& dilations = sliding.dilations;
  if (dilations.size() != 2 || dilations == Ints{1, 1} || sliding.strides != Ints{1, 1} ||
      Product(sliding.extents).constant().value_or(kMaxDim) > kMostPixels)
    return std::nullopt;
  Mosaic mosaic;
  for (size_t axis = 0; axis < 2; ++axis) {
    const int64_t length = sliding.extents[axis].offset();
    if (sliding.before[axis] != dilations[axis] || images->shape()[axis + 1] != length ||
        length < dilations[axis])
      return std::nullopt;
    Ints& places = mosaic.places_.emplace_back(length);
    int64_t next = 0;
    for (int64_t phase = 0; phase < dilations[axis]; ++phase, ++next) {
      for (int64_t line = phase; line < length; line += dilations[axis]) places[line] = next++;
    }
    mosaic.extents_.push_back(next - 1);
  }
  return mosaic;
}

Sliding Mosaic::sliding() const { return {{1, 1}, {1, 1}, {1, 1}, ToShape(extents_)}; }

const Value* Mosaic::Assemble(Builder& b, const Value* images) const {
  Ints picks(extents_[0] * extents_[1], -1);
  int64_t pixel = 0;
  for (const int64_t y : places_[0]) {
    for (const int64_t x : places_[1]) picks[y * extents_[1] + x] = pixel++;
  }
  return PickPixels(b, images, extents_, picks);
}

const Value* Mosaic::TakeApart(Builder& b, const Value* mosaic) const {
  Ints picks;
  for (const int64_t y : places_[0]) {
    for (const int64_t x : places_[1]) picks.push_back(y * extents_[1] + x);
  }
  return PickPixels(b, mosaic, {std::ssize(places_[0]), std::ssize(places_[1])}, picks);
}

}  // namespace sylvite
