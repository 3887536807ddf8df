#include <algorithm>

#include "frontend/ops/late_rank.h"
#include "frontend/ops/shapes.h"
#include "frontend/ops/tensor/importers.h"
#include "ir/fold.h"
#include "ir/shape_search.h"
#include "support/error.h"

namespace sylvite {
namespace {

// For elements that are numbers or expressions in other extents. An expression is taken as the
// extent itself, which keeps shapes simple, and a check excludes the values that mean more.
Shape ResolveKnownShape(Builder& b, const Value* x, Shape shape, bool zero_copies,
                        const std::string& mismatch) {
  std::optional<size_t> inferred;
  for (size_t i = 0; i < shape.size(); ++i) {
    const bool can_copy = i < x->shape().size();
    if (shape[i] == -1) {
      if (inferred) throw UserError("the shape has more than one -1");
      inferred = i;
      shape[i] = 1;
    } else if (zero_copies && can_copy && shape[i] == 0) {
      shape[i] = x->shape()[i];
    } else if (!can_copy || shape[i] != x->shape()[i]) {
      const Dim least = !zero_copies ? 0 : can_copy ? Min(x->shape()[i], 1) : 1;
      b.RequireAtMost(least, shape[i], mismatch);
    }
  }
  RequireFitsMemory(shape);
  if (inferred) {
    const Dim count = x->type.count();
    const Dim others = Product(shape);
    if (others == 0) throw UserError("{}: -1 is ambiguous beside an extent of 0", mismatch);
    shape[*inferred] = ExactDiv(count, others).value_or(FloorDiv(count, others));
  }
  return shape;
}

Shape ResolveRunTimeShape(Builder& b, const Value* x, const std::vector<Dim>& elements,
                          bool zero_copies, const std::string& mismatch) {
  const Dim count = x->type.count();
  // Beside an extent of 0, the others can be anything.
  const Dim bound = count.range().min > 0 ? count : kMaxDim;
  Shape shape;
  Dim inferred_count;
  Dim others = 1;
  for (size_t i = 0; i < elements.size(); ++i) {
    const Dim& element = elements[i];
    b.RequireAtMost(-1, element, mismatch);
    Dim extent = Max(element, -element);
    if (zero_copies && i < x->shape().size()) {
      extent = extent + IsEqual(element, 0) * x->shape()[i];
    } else if (zero_copies) {
      b.RequireAtMost(1, extent, mismatch);
    }
    shape.push_back(SettleExtent(b, extent, bound));
    // One factor at a time, so that the product cannot overflow unnoticed.
    others = SettleExtent(b, others * shape.back(), bound);
    inferred_count = inferred_count + IsLess(element, 0);
  }
  b.RequireAtMost(inferred_count, Min(others, 1), mismatch);
  for (size_t i = 0; i < shape.size(); ++i) {
    shape[i] =
        SettleExtent(b, Choose(IsLess(elements[i], 0), FloorDiv(count, others), shape[i]), bound);
  }
  return shape;
}

// Whether an expression among the elements can come to -1, or to a 0 that copies an extent, in a
// Reshape that is valid and whose inputs are not empty.
bool MayMeanMore(const Value* x, const std::vector<Dim>& elements, bool zero_copies) {
  const Dim count = x->type.count();
  const bool has_inferred = std::ranges::count(elements, Dim(-1)) != 0;
  auto not_empty = [](const Dim::Atom& symbol) {
    const Interval range = symbol.range;
    return Dim::Symbol(symbol.name, {range.min == 0 ? 1 : range.min, range.max});
  };
  for (size_t i = 0; i < elements.size(); ++i) {
    if (elements[i].constant() || ProvablyAtMost(1, Substitute(elements[i], not_empty))) continue;
    for (const int64_t special : {-1, 0}) {
      if (special == -1 ? has_inferred : !zero_copies || i >= x->shape().size()) continue;
      Region valid;
      auto require = [&](const Dim& lhs, Check::Relation relation, const Dim& rhs) {
        valid.Append(Check{Substitute(lhs, not_empty), relation, Substitute(rhs, not_empty),
                           Failure::kBadArgument, ""},
                     {});
      };
      Shape shape = elements;
      shape[i] = special;
      for (size_t axis = 0; axis < shape.size(); ++axis) {
        if (shape[axis] == 0 && zero_copies && axis < x->shape().size())
          shape[axis] = x->shape()[axis];
        shape[axis] = shape[axis] == -1 ? 1 : Max(shape[axis], 0);
      }
      const std::optional<Dim> others = ProductWithin(shape);
      if (!others) return true;
      const bool infers = has_inferred || special == -1;
      require(elements[i], Check::Relation::kEqual, special);
      require(1, Check::Relation::kAtMost, count);
      require(count, Check::Relation::kEqual,
              infers ? FloorDiv(count, *others) * *others : *others);
      if (SearchForDifference(valid, {0}, {1}) != Finding::kNothingPasses) return true;
    }
  }
  return false;
}

}  // namespace

Values ImportFlatten(NodeContext& node) {
  const Value* x = node.input(0);
  const auto given = node.Get<int64_t>("axis");
  const int axis = given == x->rank() ? x->rank() : NormalizeAxis(given, x->rank());
  const Shape shape = {Product(Subshape(x->shape(), 0, axis)),
                       Product(Subshape(x->shape(), axis, x->rank()))};
  return {node.builder().Emit(Reshape{shape}, {x})};
}

Values ImportReshape(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  const Value* operand = node.ListOperand("shape", 1);
  if (operand == nullptr) throw UserError("it has no shape");
  const std::vector<Dim> elements = ReadList(b, operand, "the shape");
  const bool zero_copies = !node.Flag("allowzero");
  const bool is_known = KnownElements(operand) || StaticExtents(elements);
  const std::string mismatch =
      std::format("shape {} cannot be reshaped to {}", ToString(x->shape()),
                  is_known ? ToString(elements) : "the one given");
  const Shape shape = is_known && !MayMeanMore(x, elements, zero_copies)
                          ? ResolveKnownShape(b, x, elements, zero_copies, mismatch)
                          : ResolveRunTimeShape(b, x, elements, zero_copies, mismatch);
  b.RequireEqual(Product(shape), x->type.count(), mismatch);
  return {b.Emit(Reshape{shape}, {x})};
}

Values ImportSqueeze(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  const Value* operand = node.ListOperand("axes", 1);
  const std::vector<Dim> listed = operand != nullptr ? ReadList(b, operand, "axes") : Shape();
  // As in ONNX Runtime, an empty list means the same as none.
  if (listed.empty()) return node.SetOutputs({WithoutUnitAxes(b, x)});

  const Axes axes(b, listed, x->rank());
  for (int axis = 0; axis < x->rank(); ++axis) {
    b.RequireEqual(Choose(axes.Contains(axis), x->shape()[axis], 1), 1,
                   std::format("axis {} of shape {} is not 1", axis, ToString(x->shape())));
  }
  return {b.Emit(Reshape{axes.RemoveFrom(x->shape())}, {x})};
}

Values ImportUnsqueeze(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  const std::vector<Dim> listed = ReadList(b, node.ListOperand("axes", 1), "axes");
  const Axes axes(b, listed, x->rank() + static_cast<int>(listed.size()));
  return {b.Emit(Reshape{axes.InsertInto(x->shape())}, {x})};
}

}  // namespace sylvite
