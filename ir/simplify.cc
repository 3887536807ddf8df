#include "ir/simplify.h"

#include <algorithm>

#include "ir/fold.h"

namespace sylvite {
namespace {

bool AllAre(const std::vector<Dim>& dims, int64_t value) {
  return std::ranges::all_of(dims, [&](const Dim& dim) { return dim == value; });
}

bool IsEmpty(const Value* value) { return value->type.count() == 0; }

// Whether it is a constant that varies along its last axis at most.
bool IsRepeatedConstant(const Value* value) {
  if (value->From<Broadcast>() != nullptr) value = value->operand();
  return value->From<Constant>() != nullptr && value->rank() > 0 &&
         value->type.count() == value->shape().back();
}

class Rules {
 public:
  Rules(Builder& builder, const Op& op, const Values& inputs, const Type& result)
      : builder_(builder), op_(op), inputs_(inputs), result_(result) {}

  const Value* operator()(const Reshape& op) const {
    if (op.shape == x()->shape()) return x();
    // A dynamic shape can stand between two counts that differ. A check then fails at run time.
    if (x()->From<Reshape>() != nullptr &&
        !ProvablyDifferent(x()->operand()->type.count(), result_.count())) {
      return builder_.Emit(op, {x()->operand()});
    }
    return ViewOfSplat();
  }

  const Value* operator()(const Transpose& op) const {
    Ints moved;
    std::ranges::copy_if(op.order, std::back_inserter(moved),
                         [&](int64_t axis) { return x()->shape()[axis] != 1; });
    if (std::ranges::is_sorted(moved)) return builder_.Emit(Reshape{result_.shape}, {x()});
    if (const auto* first = x()->From<Transpose>()) {
      Ints order;
      for (const int64_t axis : op.order) order.push_back(first->order[axis]);
      return builder_.Emit(Transpose{order}, {x()->operand()});
    }
    if (x()->From<Broadcast>() != nullptr) {
      return builder_.Emit(Broadcast{result_.shape}, {builder_.Emit(op, {x()->operand()})});
    }
    return nullptr;
  }

  const Value* operator()(const Broadcast& op) const {
    if (op.shape == x()->shape()) return x();
    if (x()->From<Broadcast>() != nullptr) return builder_.Emit(op, {x()->operand()});
    return nullptr;
  }

  const Value* operator()(const Slice& op) const {
    if (op.shape == x()->shape() && AllAre(op.starts, 0) && AllAre(op.steps, 1)) return x();
    return ViewOfSplat();
  }

  const Value* operator()(const Pad& op) const {
    if (AllAre(op.before, 0) && AllAre(op.after, 0)) return x();
    return IsEmpty(x()) ? Fill(inputs_[1]) : nullptr;
  }

  const Value* operator()(const Concat& op) const {
    Values parts = inputs_;
    std::erase_if(parts, IsEmpty);
    if (parts.size() == 1) return parts[0];
    return parts.empty() || parts == inputs_ ? nullptr : builder_.Emit(op, parts);
  }

  const Value* operator()(const Cast& op) const {
    if (IsWidenedHalf(x()) && op.to == x()->operand()->dtype()) return x()->operand();
    return op.to == x()->dtype() ? x() : HoistBroadcast();
  }

  const Value* operator()(const Bitcast& op) const {
    if (op.to == x()->dtype()) return x();
    if (x()->From<Bitcast>() != nullptr) return builder_.Emit(op, {x()->operand()});
    return HoistBroadcast();
  }

  const Value* operator()(const Map& op) const {
    if (op.fn == Fn::kSelect) {
      if (auto condition = KnownSplat(x())) return inputs_[condition->IntAt(0) != 0 ? 1 : 2];
    }
    // A bias and a zero point's share of a sum become one constant.
    const auto* inner = x()->From<Map>();
    if (op.fn == Fn::kAdd && IsInteger(result_.dtype) && inner != nullptr &&
        (inner->fn == Fn::kAdd || inner->fn == Fn::kSub) && IsRepeatedConstant(x()->operand(1)) &&
        IsRepeatedConstant(inputs_[1]))
      return builder_.Emit(op,
                           {x()->operand(), builder_.Emit(*inner, {inputs_[1], x()->operand(1)})});
    if (op.fn == Fn::kMul || op.fn == Fn::kDiv) {
      if (auto factor = KnownSplat(inputs_[1]); factor && factor->DoubleAt(0) == 1) return x();
    }
    return HoistBroadcast();
  }

  const Value* operator()(const Reduce& op) const {
    return x()->shape()[op.axis] == 1 ? x() : FoldOfNothing(op.combine);
  }
  const Value* operator()(const Window& op) const { return FoldOfNothing(op.combine); }
  const Value* operator()(const MatMul&) const { return FoldOfNothing(Fn::kAdd); }
  const Value* operator()(const Conv&) const { return FoldOfNothing(Fn::kAdd); }
  // No index into nothing passes the Assert before it, so any value will do.
  const Value* operator()(const Gather& op) const {
    // Only the halves that are picked need widening.
    const Value* table = x()->From<Broadcast>() != nullptr ? x()->operand() : x();
    if (!IsWidenedHalf(table)) return FoldOfNothing(Fn::kAdd);
    table = builder_.Emit(Broadcast{x()->shape()}, {table->operand()});
    return builder_.Emit(Cast{DType::kF32}, {builder_.Emit(op, {table, inputs_[1]})});
  }

  const Value* operator()(const auto&) const { return nullptr; }

 private:
  const Value* x() const { return inputs_[0]; }

  const Value* Fill(const Value* scalar) const {
    return builder_.BroadcastTo(builder_.Emit(Reshape{}, {scalar}), result_.shape);
  }

  const Value* ViewOfSplat() const {
    const bool splat = x()->From<Broadcast>() != nullptr && AllAre(x()->operand()->shape(), 1);
    return splat ? Fill(x()->operand()) : nullptr;
  }

  const Value* FoldOfNothing(Fn combine) const {
    if (!IsEmpty(x())) return nullptr;
    return Fill(builder_.Literal(combine == Fn::kAdd ? Tensor(result_.dtype, {})
                                                     : Identity(combine, result_.dtype)));
  }

  // Along an axis on which every operand is repeated, compute once and repeat the result.
  const Value* HoistBroadcast() const {
    Shape needed(result_.shape.size(), 1);
    for (const Value* input : inputs_) {
      if (input->From<Broadcast>() == nullptr) return nullptr;
      for (size_t i = 0; i < needed.size(); ++i) {
        if (input->operand()->shape()[i] != 1) needed[i] = result_.shape[i];
      }
    }
    if (needed == result_.shape) return nullptr;
    Values smaller;
    for (const Value* input : inputs_) {
      smaller.push_back(builder_.Emit(Broadcast{needed}, {input->operand()}));
    }
    return builder_.Emit(Broadcast{result_.shape}, {builder_.Emit(op_, smaller)});
  }

  Builder& builder_;
  const Op& op_;
  const Values& inputs_;
  const Type& result_;
};

}  // namespace

const Value* Simplify(Builder& builder, const Op& op, const Values& inputs, const Type& result) {
  // A constant of halves is rearranged before it is widened, so that it stays narrow.
  if (IsView(op) && !std::holds_alternative<Broadcast>(op) && IsWidenedHalf(inputs[0]) &&
      inputs[0]->operand()->From<Constant>() != nullptr) {
    return builder.Emit(Cast{DType::kF32}, {builder.Emit(op, {inputs[0]->operand()})});
  }
  return std::visit(Rules(builder, op, inputs, result), op);
}

}  // namespace sylvite
