#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "ir/type.h"

namespace sylvite {

// Concrete elements, dense and row-major. Copies share their storage, so write only to a tensor
// that you have just made.
class Tensor {
 public:
  Tensor() : Tensor(DType::kF32, {0}) {}
  // All zeros.
  Tensor(DType dtype, std::vector<int64_t> extents);

  // Each value is converted to `dtype`, to nearest where it is a float type.
  static Tensor FromInts(DType dtype, std::vector<int64_t> extents,
                         const std::vector<int64_t>& values);
  static Tensor FromDoubles(DType dtype, std::vector<int64_t> extents,
                            const std::vector<double>& values);

  DType dtype() const { return dtype_; }
  const std::vector<int64_t>& extents() const { return extents_; }
  int64_t count() const;
  Type type() const { return {dtype_, ToShape(extents_)}; }

  std::span<const std::byte> bytes() const { return *storage_; }
  std::span<std::byte> mutable_bytes() { return *storage_; }
  template <typename T>
  const T* data() const {
    return reinterpret_cast<const T*>(storage_->data());
  }
  template <typename T>
  T* mutable_data() {
    return reinterpret_cast<T*>(storage_->data());
  }

  // One element of any type, f16 and bf16 included. IntAt is for integers and bools.
  double DoubleAt(int64_t index) const;
  int64_t IntAt(int64_t index) const;

  // Shares the storage.
  Tensor Reshaped(std::vector<int64_t> extents) const;
  // Copies out the elements at offset + sum(index[i] * strides[i]).
  Tensor Strided(std::vector<int64_t> extents, const std::vector<int64_t>& strides,
                 int64_t offset) const;

  // Equal types and bytes.
  bool operator==(const Tensor& other) const;

 private:
  DType dtype_;
  std::vector<int64_t> extents_;
  std::shared_ptr<std::vector<std::byte>> storage_;
};

// As ==, but all NaNs count as equal: the sense in which every target gives the same bits.
bool SameBits(const Tensor& a, const Tensor& b);

}  // namespace sylvite
