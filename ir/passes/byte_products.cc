#include "ir/passes/byte_products.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <ranges>
#include <utility>

#include "ir/evaluate.h"
#include "ir/fold.h"
#include "ir/integer_winograd.h"
#include "ir/passes/byte_functions.h"
#include "ir/passes/patterns.h"
#include "ir/passes/runs.h"
#include "ir/sliding.h"

namespace sylvite {
namespace {

// No sum of so many products of bytes leaves 32 bits.
constexpr int64_t kMostTerms = 1 << 16;
constexpr int64_t kSignBit = 0x80;

// Whether `zero` is one number, and one that `dtype` holds, so that it can serve as padding.
bool IsZeroPoint(const Value* zero, DType dtype) {
  if (const std::optional<Tensor> known = KnownSplat(zero)) {
    return EvaluateOp(Cast{dtype}, {*known}).IntAt(0) == known->IntAt(0);
  }
  if (zero->type.count() != 1) return false;
  while (zero->From<Reshape>() != nullptr) zero = zero->operand();
  return zero->From<Cast>() != nullptr && zero->operand()->dtype() == dtype;
}

// From i8[batches..., terms, columns], with no wider copy of that.
Tensor ColumnSums(const Tensor& weights) {
  Ints extents = weights.extents();
  const int64_t terms = std::exchange(extents.end()[-2], 1), columns = extents.back();
  Tensor sums(DType::kI32, extents);
  for (int64_t row = 0; row * columns < weights.count(); ++row) {
    int32_t* to = sums.mutable_data<int32_t>() + row / terms * columns;
    std::transform(to, to + columns, weights.data<int8_t>() + row * columns, to, std::plus<>());
  }
  return sums;
}

}  // namespace

std::optional<ByteProduct> MatchByteProduct(const Op& op, const Values& inputs) {
  const bool is_conv = std::holds_alternative<Conv>(op);
  auto peel = [](const Value* value, std::vector<const Node*>& views) {
    for (; value->producer != nullptr; value = value->operand()) {
      if (IsView(value->producer->op)) {
        views.push_back(value->producer);
      } else if (value->From<Cast>() == nullptr || !IsSignedInteger(value->dtype()) ||
                 IsByte(value)) {
        break;
      }
    }
    return value;
  };
  std::vector<const Node*> weight_views;
  const auto* weights = peel(inputs[1], weight_views)->From<Constant>();
  const bool only_repeats = std::ranges::all_of(weight_views, [&](const Node* view) {
    return !is_conv && view->As<Broadcast>() != nullptr &&
           view->inputs[0]->shape().end()[-2] == inputs[1]->shape().end()[-2];
  });
  if (weights == nullptr || !only_repeats || weights->value.dtype() != DType::kI8)
    return std::nullopt;
  const Ints& extents = weights->value.extents();

  ByteProduct product{.weights = weights->value};
  if (is_conv) {
    product.weights =
        weights->value.Reshaped({weights->value.count() / extents.back(), extents.back()});
  }
  product.bytes = peel(inputs[0], product.views);
  if (Is(product.bytes, Fn::kSub) && product.bytes->dtype() == DType::kI32 &&
      product.bytes->operand()->From<Cast>() != nullptr) {
    product.zero = Unbroadcast(product.bytes->operand(1));
    product.bytes = product.bytes->operand()->operand();
  }
  const bool suits = IsByte(product.bytes) && product.weights.extents().end()[-2] <= kMostTerms &&
                     (product.zero == nullptr || IsZeroPoint(product.zero, product.bytes->dtype()));
  return suits ? std::optional(product) : std::nullopt;
}

const Value* Flip(Builder& b, const Value* bytes) {
  return b.Emit(Bitcast{bytes->dtype() == DType::kU8 ? DType::kI8 : DType::kU8},
                {b.Apply(Fn::kXor, {bytes, b.IntScalar(bytes->dtype(), kSignBit)})});
}

const Value* BeforeFlip(const Value* bytes) {
  if (bytes->From<Bitcast>() == nullptr || !IsByte(bytes->operand()) ||
      !Is(bytes->operand(), Fn::kXor))
    return nullptr;
  const std::optional<Tensor> mask = KnownSplat(bytes->operand()->operand(1));
  return mask && (mask->IntAt(0) & 0xff) == kSignBit ? bytes->operand()->operand() : nullptr;
}

const Value* MultiplyBytes(Builder& b, Op op, const ByteProduct& product, const Value* weights,
                           const ByteMethod& method) {
  const Value* bytes = product.bytes;
  const Value* zero =
      product.zero != nullptr ? b.Emit(Reshape{}, {product.zero}) : b.IntScalar(DType::kI32, 0);
  if (bytes->dtype() != method.bytes) {
    bytes = BeforeFlip(bytes) != nullptr ? BeforeFlip(bytes) : Flip(b, bytes);
    zero = b.Apply(method.bytes == DType::kI8 ? Fn::kSub : Fn::kAdd,
                   {zero, b.IntScalar(DType::kI32, kSignBit)});
  }
  const std::optional<Tensor> known = KnownSplat(zero);
  for (const Node* view : product.views | std::views::reverse) bytes = b.Emit(view->op, {bytes});
  auto* conv = std::get_if<Conv>(&op);
  if (conv != nullptr && method.pads && known) {
    conv->padding = known->IntAt(0);
  } else if (conv != nullptr) {
    const Shape taps(weights->shape().begin(), weights->shape().end() - 2);
    bytes = b.Emit(TakePadding(conv->sliding, taps, bytes->shape()),
                   {bytes, b.Emit(Cast{method.bytes}, {zero})});
  }
  if (!method.pads) bytes = InWholeRuns(b, op, bytes, weights, method.depth);
  if (conv != nullptr &&
      (method.side > 3 || (method.pads && method.sums == DType::kI32 && !conv->dot))) {
    // LLVM would multiply two bytes into 16 bits first, and so take more steps than from i16.
    const Tensor taps = product.weights.Reshaped(StaticExtents(weights->shape()).value());
    const Tensor wide = method.side > 3 ? integer_winograd::TransformWeights(taps, method.side)
                                        : EvaluateOp(Cast{DType::kI16}, {taps});
    weights = b.Emit(Cast{DType::kI32}, {b.Literal(wide)});
    if (method.side > 3) op = Winograd{Sliding(conv->sliding), taps};
  }
  const Value* sums = b.Emit(op, {b.Emit(Cast{method.sums}, {bytes}), weights});
  sums = b.Emit(Cast{DType::kI32}, {sums});
  if (known && known->IntAt(0) == 0) return sums;
  return b.Apply(Fn::kSub,
                 {sums, b.Apply(Fn::kMul, {b.Literal(ColumnSums(product.weights)), zero})});
}

}  // namespace sylvite
