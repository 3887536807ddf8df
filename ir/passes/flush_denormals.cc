#include "ir/passes/flush_denormals.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>

#include "ir/rewrite.h"

namespace sylvite {
namespace {

bool IsDenormal(float x) { return std::fpclassify(x) == FP_SUBNORMAL; }

// A denormal bf16 widens to a denormal f32.
Tensor FlushedHalves(const Tensor& weights) {
  const auto flushed = [](uint16_t x) -> uint16_t { return (x & 0x7f80) == 0 ? x & 0x8000 : x; };
  const std::span elements(weights.data<uint16_t>(), weights.count());
  if (std::ranges::equal(elements, elements, {}, flushed)) return weights;
  Tensor result(DType::kBF16, weights.extents());
  std::ranges::transform(elements, result.mutable_data<uint16_t>(), flushed);
  return result;
}

Tensor Flushed(const Tensor& weights) {
  if (weights.dtype() == DType::kBF16) return FlushedHalves(weights);
  const std::span elements(weights.data<float>(), weights.count());
  if (std::ranges::none_of(elements, IsDenormal)) return weights;
  Tensor flushed(DType::kF32, weights.extents());
  std::ranges::transform(elements, flushed.mutable_data<float>(),
                         [](float x) { return IsDenormal(x) ? std::copysign(0.0F, x) : x; });
  return flushed;
}

const Value* Flushed(Builder& builder, const Value* weights) {
  const Node* producer = weights->producer;
  if (producer != nullptr && (IsView(producer->op) || IsWidenedHalf(weights))) {
    return builder.Emit(producer->op, {Flushed(builder, producer->inputs[0])});
  }
  const auto* constant = weights->From<Constant>();
  if (constant == nullptr || (weights->dtype() != DType::kF32 && weights->dtype() != DType::kBF16))
    return weights;
  return builder.Literal(Flushed(constant->value));
}

}  // namespace

Graph FlushDenormalWeights(const Graph& graph) {
  return Rewrite(graph, [](Builder& builder, const Node& node, const Values& inputs) {
    std::optional<Values> outputs;
    if (IsProduct(node.op) && node.As<BlockMatMul>() == nullptr) {
      Op op = node.op;
      if (auto* tiled = std::get_if<Winograd>(&op); tiled != nullptr && tiled->taps)
        tiled->taps = Flushed(*tiled->taps);
      outputs = builder.EmitAll(op, {inputs[0], Flushed(builder, inputs[1])});
    }
    return outputs;
  });
}

}  // namespace sylvite
