#include <algorithm>
#include <numeric>

#include "ir/elements.h"
#include "ir/evaluator/primitives.h"

namespace sylvite {
namespace {

void Paste(const Tensor& part, const Ints& starts, Tensor& whole) {
  if (part.count() == 0) return;
  Ints strides = RowMajorStrides(whole.extents());
  int64_t offset = std::inner_product(starts.begin(), starts.end(), strides.begin(), int64_t{0});
  CopyElements(part.dtype(), part.extents(), part.bytes().data(), RowMajorStrides(part.extents()),
               whole.mutable_bytes().data() + offset * ByteSize(part.dtype()), strides);
}

}  // namespace

Tensor Compute(const Constant& op, const Tensors&, const Ints&) { return op.value; }

Tensor Compute(const FromDims& op, const Tensors&, const Ints& extents) {
  return Tensor::FromInts(op.type.dtype, extents, *StaticExtents(op.elements));
}

Tensor Compute(const Iota&, const Tensors&, const Ints& extents) {
  Tensor result(DType::kI64, extents);
  std::iota(result.mutable_data<int64_t>(), result.mutable_data<int64_t>() + extents[0], 0L);
  return result;
}

// A NaN in every float type, so that a test shows a part that no Insert has filled.
Tensor Compute(const Uninitialized& op, const Tensors&, const Ints& extents) {
  Tensor result(op.type.dtype, extents);
  std::ranges::fill(result.mutable_bytes(), std::byte{0xff});
  return result;
}

Tensor Compute(const Reshape&, const Tensors& in, const Ints& extents) {
  return in[0].Reshaped(extents);
}

Tensor Compute(const Transpose& op, const Tensors& in, const Ints& extents) {
  Ints dense = RowMajorStrides(in[0].extents());
  Ints strides;
  for (int64_t axis : op.order) strides.push_back(dense[axis]);
  return in[0].Strided(extents, strides, 0);
}

Tensor Compute(const Broadcast&, const Tensors& in, const Ints& extents) {
  Ints strides = RowMajorStrides(in[0].extents());
  for (size_t i = 0; i < strides.size(); ++i) {
    if (in[0].extents()[i] == 1) strides[i] = 0;
  }
  return in[0].Strided(extents, strides, 0);
}

Tensor Compute(const Slice& op, const Tensors& in, const Ints& extents) {
  Ints strides = RowMajorStrides(in[0].extents());
  int64_t offset = 0;
  for (size_t i = 0; i < strides.size(); ++i) {
    offset += op.starts[i].offset() * strides[i];
    strides[i] *= extents[i] > 1 ? op.steps[i].offset() : 0;  // A step never taken may be huge.
  }
  return in[0].Strided(extents, strides, offset);
}

Tensor Compute(const Pad& op, const Tensors& in, const Ints& extents) {
  Tensor result = Filled(in[1], extents);
  Paste(in[0], *StaticExtents(op.before), result);
  return result;
}

Tensor Compute(const Concat& op, const Tensors& in, const Ints& extents) {
  Tensor result(in[0].dtype(), extents);
  Ints starts(extents.size(), 0);
  for (const Tensor& part : in) {
    Paste(part, starts, result);
    starts[op.axis] += part.extents()[op.axis];
  }
  return result;
}

Tensor Compute(const Gather& op, const Tensors& in, const Ints& extents) {
  Tensor result(in[0].dtype(), extents);
  int64_t choices = in[0].extents()[op.axis];
  if (choices == 0) return result;
  Tensor indices = Compute(Cast{DType::kI64}, {in[1]}, extents);
  int64_t outer = CountBetween(extents, 0, op.axis);
  int64_t inner = CountBetween(extents, op.axis + 1, extents.size());
  WithBitsType(result.dtype(), [&]<typename T>(T) {
    const int64_t* index = indices.data<int64_t>();
    T* out = result.mutable_data<T>();
    for (int64_t row = 0; row < outer * extents[op.axis]; ++row) {
      const T* table = in[0].data<T>() + row / extents[op.axis] * choices * inner;
      for (int64_t i = 0; i < inner; ++i, ++index) {
        int64_t at = std::clamp<int64_t>(*index < 0 ? *index + choices : *index, 0, choices - 1);
        *out++ = table[at * inner + i];
      }
    }
  });
  return result;
}

Tensor Compute(const Insert& op, const Tensors& in, const Ints& extents) {
  Tensor result = in[0].Strided(extents, RowMajorStrides(extents), 0);
  Paste(in[1], *StaticExtents(op.starts), result);
  return result;
}

}  // namespace sylvite
