#include "ir/fold.h"

#include <algorithm>

#include "ir/evaluate.h"
#include "ir/fold_dims.h"

namespace sylvite {
namespace {

// A constant of this many elements costs next to nothing, whatever it was made from.
constexpr double kSmallCount = 4096;
// The evaluator takes about a tenth of a second over this many multiply-adds.
constexpr double kMaxWork = 1 << 25;
constexpr double kMostJoinedBytes = 1 << 27;

// As a double, which cannot wrap. The shape is static.
double CountOf(const Shape& shape) {
  double count = 1;
  for (const Dim& extent : shape) count *= static_cast<double>(extent.offset());
  return count;
}

bool IsStatic(const Shape& shape) {
  return std::ranges::all_of(shape, [](const Dim& dim) { return dim.terms().empty(); });
}

bool HasSymbols(Op op) {
  bool found = false;
  ForEachDim(op, [&](const Dim& dim) { found = found || !dim.constant(); });
  return found;
}

// A matrix of halves is not widened until something is computed from it.
const Constant* BehindBroadcasts(const Value* value) {
  while (value->From<Broadcast>() || IsWidenedHalf(value)) value = value->operand();
  return value->From<Constant>();
}

// The number of elements that each element of the result is computed from, where that may be more
// than the operands hold.
double Depth(const Op& op, const Values& inputs) {
  if (std::holds_alternative<MatMul>(op)) return CountOf({inputs[0]->shape().back()});
  if (std::holds_alternative<Conv>(op)) {
    return CountOf({inputs[1]->shape().begin(), inputs[1]->shape().end() - 1});
  }
  const auto* window = std::get_if<Window>(&op);
  return window != nullptr ? CountOf(window->taps) : 0;
}

bool IsWorthFolding(const Op& op, const Values& inputs, const Type& result) {
  double largest_count = kSmallCount;
  double allowed_bytes = 0;
  for (const Value* input : inputs) {
    const Tensor& stored = BehindBroadcasts(input)->value;
    auto bytes = static_cast<double>(stored.count() * ByteSize(input->dtype()));
    largest_count = std::max(largest_count, static_cast<double>(stored.count()));
    allowed_bytes =
        std::holds_alternative<Concat>(op) ? allowed_bytes + bytes : std::max(allowed_bytes, bytes);
  }
  // A chain of Concats would otherwise double a constant until no memory is left.
  if (std::holds_alternative<Concat>(op)) allowed_bytes = std::min(allowed_bytes, kMostJoinedBytes);
  // Weights stay narrow, since products widen them as they load them. Integers do so however few
  // they are, for integer kernels.
  const auto is_long = [](const Dim& extent) { return extent != 1; };
  if (std::holds_alternative<Cast>(op) && std::ranges::count_if(result.shape, is_long) > 1) {
    const DType from = inputs[0]->dtype();
    if (result.dtype == DType::kI32 && IsInteger(from) && ByteSize(from) <= 2) return false;
    if (IsHalf(from) && CountOf(result.shape) > kSmallCount) return false;
  }
  // Quantised weights are padded to whole blocks.
  if (std::holds_alternative<Cast>(op) || std::holds_alternative<Pad>(op)) allowed_bytes *= 2;
  double count = CountOf(result.shape);
  auto stays_small = [&](const Value* input) { return CountOf(input->shape()) <= largest_count; };
  return (count <= kSmallCount || count * ByteSize(result.dtype) <= allowed_bytes) &&
         std::ranges::all_of(inputs, stays_small) && count * Depth(op, inputs) <= kMaxWork;
}

// Each input is a constant, or a broadcast of one.
std::vector<Tensor> Expanded(const Values& inputs) {
  std::vector<Tensor> tensors;
  for (const Value* input : inputs) {
    Tensor stored = BehindBroadcasts(input)->value;
    if (stored.dtype() != input->dtype()) stored = EvaluateOp(Cast{input->dtype()}, {stored});
    if (stored.type() != input->type) stored = EvaluateOp(Broadcast{input->shape()}, {stored});
    tensors.push_back(stored);
  }
  return tensors;
}

std::optional<Op> FoldConstants(const Op& op, const Values& inputs, const Type& result) {
  if (std::holds_alternative<Broadcast>(op) || !IsWorthFolding(op, inputs, result)) {
    return std::nullopt;
  }
  return Constant{EvaluateOp(op, Expanded(inputs))};
}

std::optional<Op> FoldKnownElements(const Op& op, const Values& inputs, const Type& result) {
  if (result.dtype == DType::kString) return std::nullopt;
  if (IsFloat(result.dtype) || CountOf(result.shape) > kMaxKnownElements) return std::nullopt;
  std::vector<std::vector<Dim>> known;
  for (const Value* input : inputs) {
    std::optional<std::vector<Dim>> elements = KnownElements(input);
    if (!elements) return std::nullopt;
    known.push_back(*std::move(elements));
  }
  std::optional<std::vector<Dim>> elements = FoldDims(op, inputs, known);
  if (!elements) return std::nullopt;
  Op folded = FromDims{result, *elements};
  return IsStatic(*elements) ? Constant{EvaluateOp(folded, {})} : folded;
}

}  // namespace

std::optional<std::vector<Dim>> KnownElements(const Value* value) {
  if (value->dtype() == DType::kString) return std::nullopt;
  if (IsFloat(value->dtype()) || !IsStatic(value->shape())) return std::nullopt;
  if (const auto* from_dims = value->From<FromDims>()) return from_dims->elements;
  if (CountOf(value->shape()) > kMaxKnownElements) return std::nullopt;
  if (value->From<Broadcast>()) {
    const Node& node = *value->producer;
    std::optional<std::vector<Dim>> source = KnownElements(node.inputs[0]);
    return source ? FoldDims(node.op, node.inputs, {*source}) : std::nullopt;
  }
  const auto* constant = value->From<Constant>();
  if (constant == nullptr) return std::nullopt;
  std::vector<Dim> elements;
  for (int64_t i = 0; i < constant->value.count(); ++i) {
    int64_t element = constant->value.IntAt(i);
    if (element < 0 && value->dtype() == DType::kU64) return std::nullopt;
    elements.emplace_back(element);
  }
  return elements;
}

std::optional<Tensor> KnownSplat(const Value* value) {
  const Constant* constant = BehindBroadcasts(value);
  if (constant == nullptr || constant->value.count() != 1) return std::nullopt;
  const Tensor scalar = constant->value.Reshaped({});
  return scalar.dtype() == value->dtype() ? scalar : EvaluateOp(Cast{value->dtype()}, {scalar});
}

std::optional<std::vector<Tensor>> FoldRoutine(const Routine& op, const Values& inputs) {
  // Scratch is a few words for each element, and is dropped.
  constexpr double kMostGrowth = 16;
  if (HasSymbols(op)) return std::nullopt;
  double largest_count = kSmallCount;
  for (const Value* input : inputs) {
    const Constant* constant = BehindBroadcasts(input);
    if (constant == nullptr || !IsStatic(input->shape())) return std::nullopt;
    largest_count = std::max(largest_count, static_cast<double>(constant->value.count()));
  }
  auto is_small = [&](const Value* input) { return CountOf(input->shape()) <= largest_count; };
  auto stays_small = [&](const Type& type) {
    return CountOf(type.shape) <= kMostGrowth * largest_count;
  };
  if (!std::ranges::all_of(inputs, is_small) || !std::ranges::all_of(op.results, stays_small)) {
    return std::nullopt;
  }
  return EvaluateRoutine(op, Expanded(inputs));
}

std::optional<Op> Fold(const Op& op, const Values& inputs, const Type& result) {
  bool stays = std::holds_alternative<Constant>(op) || std::holds_alternative<Uninitialized>(op) ||
               std::holds_alternative<Insert>(op) || std::holds_alternative<If>(op) ||
               std::holds_alternative<Loop>(op) || std::holds_alternative<Kernel>(op) ||
               std::holds_alternative<Call>(op) || std::holds_alternative<Seed>(op) ||
               std::holds_alternative<Winograd>(op) || std::holds_alternative<BlockMatMul>(op);
  if (stays || !IsStatic(result.shape)) return std::nullopt;
  if (CountOf(result.shape) == 0) {
    return Constant{Tensor(result.dtype, *StaticExtents(result.shape))};
  }
  auto is_static = [](const Value* input) { return IsStatic(input->shape()); };
  if (!std::ranges::all_of(inputs, is_static) || HasSymbols(op)) return std::nullopt;
  auto is_constant = [](const Value* input) { return BehindBroadcasts(input) != nullptr; };
  return std::ranges::all_of(inputs, is_constant) ? FoldConstants(op, inputs, result)
                                                  : FoldKnownElements(op, inputs, result);
}

}  // namespace sylvite
