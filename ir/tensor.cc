#include "ir/tensor.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "ir/elements.h"
#include "ir/error.h"

namespace sylvite {
namespace {

// The layout of f16 or bf16.
struct NarrowFormat {
  explicit NarrowFormat(DType dtype)
      : fraction_bits(dtype == DType::kF16 ? 10 : 7),
        min_exponent(dtype == DType::kF16 ? -14 : -126),
        infinity(0x7fff >> fraction_bits << fraction_bits) {}

  // A long double holds any int64_t or double, so there is one rounding.
  uint16_t Encode(long double value) const {
    int sign = std::signbit(value) ? 0x8000 : 0;
    if (std::isnan(value)) return sign | infinity | 1 << (fraction_bits - 1);
    if (std::isinf(value)) return sign | infinity;
    if (value == 0) return sign;
    int exponent = std::max(std::ilogb(value), min_exponent);
    int significand = std::lrint(std::ldexp(std::abs(value), fraction_bits - exponent));
    return sign | std::min(((exponent - min_exponent) << fraction_bits) + significand, infinity);
  }

  double Decode(uint16_t bits) const {
    int magnitude = bits & 0x7fff;
    int steps = std::max((magnitude >> fraction_bits) - 1, 0);
    double value =
        std::ldexp(magnitude - (steps << fraction_bits), steps + min_exponent - fraction_bits);
    if (magnitude >= infinity) value = magnitude == infinity ? INFINITY : NAN;
    return bits & 0x8000 ? -value : value;
  }

  int fraction_bits, min_exponent, infinity;
};

int64_t CountOf(const std::vector<int64_t>& extents) {
  if (std::ranges::find(extents, 0) != extents.end()) return 0;
  int64_t count = 1;
  for (int64_t extent : extents) {
    Ensure(extent > 0 && count <= INT64_MAX / 8 / extent, "a tensor's extents are out of range");
    count *= extent;
  }
  return count;
}

template <typename From>
Tensor FromValues(DType dtype, std::vector<int64_t> extents, const std::vector<From>& values) {
  Tensor tensor(dtype, std::move(extents));
  Ensure(tensor.count() == std::ssize(values), "a tensor's values do not match its extents");
  if (dtype == DType::kBool) {
    std::ranges::transform(values, tensor.mutable_data<uint8_t>(), [](From x) { return x != 0; });
  } else if (IsStorageOnly(dtype)) {
    std::ranges::transform(values, tensor.mutable_data<uint16_t>(),
                           [format = NarrowFormat(dtype)](From x) { return format.Encode(x); });
  } else {
    WithElementType(dtype, [&]<typename T>(T) {
      T* to = tensor.mutable_data<T>();
      for (From x : values) *to++ = CastElement<T>(x);
    });
  }
  return tensor;
}

}  // namespace

Tensor::Tensor(DType dtype, std::vector<int64_t> extents)
    : dtype_(dtype),
      extents_(std::move(extents)),
      storage_(std::make_shared<std::vector<std::byte>>(CountOf(extents_) * ByteSize(dtype))) {}

Tensor Tensor::FromInts(DType dtype, std::vector<int64_t> extents,
                        const std::vector<int64_t>& values) {
  return FromValues(dtype, std::move(extents), values);
}

Tensor Tensor::FromDoubles(DType dtype, std::vector<int64_t> extents,
                           const std::vector<double>& values) {
  return FromValues(dtype, std::move(extents), values);
}

int64_t Tensor::count() const { return std::ssize(*storage_) / ByteSize(dtype_); }

double Tensor::DoubleAt(int64_t index) const {
  Ensure(index >= 0 && index < count(), "an element's index is out of range");
  if (dtype_ == DType::kBool) return data<uint8_t>()[index] != 0;
  if (IsStorageOnly(dtype_)) return NarrowFormat(dtype_).Decode(data<uint16_t>()[index]);
  return WithElementType(dtype_,
                         [&]<typename T>(T) { return static_cast<double>(data<T>()[index]); });
}

int64_t Tensor::IntAt(int64_t index) const {
  Ensure(index >= 0 && index < count(), "an element's index is out of range");
  Ensure(!IsFloat(dtype_), "a float was read as an integer");
  if (dtype_ == DType::kBool) return data<uint8_t>()[index] != 0;
  return WithElementType(dtype_,
                         [&]<typename T>(T) { return CastElement<int64_t>(data<T>()[index]); });
}

Tensor Tensor::Reshaped(std::vector<int64_t> extents) const {
  Ensure(CountOf(extents) == count(), "a reshape changes a tensor's size");
  Tensor result = *this;
  result.extents_ = std::move(extents);
  return result;
}

Tensor Tensor::Strided(std::vector<int64_t> extents, const std::vector<int64_t>& strides,
                       int64_t offset) const {
  Ensure(extents.size() == strides.size(), "a view needs one stride for each axis");
  Tensor result(dtype_, extents);
  if (result.count() == 0) return result;
  __int128 first = offset, last = offset;
  for (size_t i = 0; i < extents.size(); ++i) {
    (strides[i] < 0 ? first : last) += static_cast<__int128>(strides[i]) * (extents[i] - 1);
  }
  Ensure(first >= 0 && last < count(), "a view reaches outside its tensor");
  CopyElements(dtype_, extents, bytes().data() + offset * ByteSize(dtype_), strides,
               result.mutable_bytes().data(), RowMajorStrides(extents));
  return result;
}

bool Tensor::operator==(const Tensor& other) const {
  return dtype_ == other.dtype_ && extents_ == other.extents_ &&
         (storage_ == other.storage_ || storage_->empty() ||
          std::memcmp(storage_->data(), other.storage_->data(), storage_->size()) == 0);
}

bool SameBits(const Tensor& a, const Tensor& b) {
  if (a == b) return true;
  if (a.dtype() != b.dtype() || a.extents() != b.extents() || !IsFloat(a.dtype())) return false;
  return WithBitsType(a.dtype(), [&]<typename T>(T) {
    for (int64_t i = 0, count = a.count(); i < count; ++i) {
      if (a.data<T>()[i] == b.data<T>()[i]) continue;
      if (!std::isnan(a.DoubleAt(i)) || !std::isnan(b.DoubleAt(i))) return false;
    }
    return true;
  });
}

}  // namespace sylvite
