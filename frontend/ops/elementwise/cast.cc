#include "frontend/file/element_type.h"
#include "frontend/ops/elementwise/convert.h"
#include "frontend/ops/elementwise/importers.h"
#include "ir/math.h"
#include "ir/math/formula.h"

namespace sylvite {
namespace {

// The standard leaves open what a float beyond the integer's range becomes. PyTorch and ONNX
// Runtime go by way of a wider signed integer, and so wrap. Those of under 8 bits become 0, as
// ONNX's tests expect. Signed ones of 32 and 64 bits saturate, since CPUs differ in what they make
// of them.
Formula WholePart(Formula x, DType to) {
  const int bits = BitWidth(to);
  if (bits < 8) {
    const int least = to == DType::kI4 || to == DType::kI2 ? -(1 << (bits - 1)) : 0;
    return Select((least - 1 < x) & (x < least + (1 << bits)), x, 0).To(DType::kI8);
  }
  if (bits < 32) return Select(Magnitude(x) < 0x1p31, x, 0).To(DType::kI32);
  if (to == DType::kU32) return Select(Magnitude(x) < 0x1p63, x, 0).To(DType::kI64);
  if (to == DType::kU64) return Select(x < 0, x.To(DType::kI64).To(to), x.To(to));
  return x;
}

Values CastTo(NodeContext& node, DType to) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  if (IsFloat(x->dtype()) && !IsFloat(to) && to != DType::kBool) {
    x = WholePart({b, IsStorageOnly(x->dtype()) ? Convert(b, x, DType::kF32) : x}, to).value();
  }
  return {ConvertAsNodeSays(node, x, to)};
}

}  // namespace

Values ImportCast(NodeContext& node) {
  return CastTo(node, node.opset() < 6 ? FromOnnxType(node.Get<std::string>("to"))
                                       : FromOnnxType(node.Get<int64_t>("to")));
}

Values ImportCastLike(NodeContext& node) { return CastTo(node, node.input(1)->dtype()); }

}  // namespace sylvite
