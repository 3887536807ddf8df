#include "frontend/ops/tensor/reduce.h"

#include <utility>

#include "frontend/ops/tensor/importers.h"
#include "ir/math.h"

namespace sylvite {

Reducer::Reducer(Builder& b, Shape shape, const Axes& axes)
    : b_(b), axes_(axes), shape_(std::move(shape)) {
  for (int axis = 0; axis < std::ssize(shape_); ++axis) {
    const Dim& extent = shape_[axis];
    auto settled = [&](const Dim& dim) {
      return axes.is_static() ? dim : SettleExtent(b, dim, Max(extent, 1));
    };
    folded_.push_back(settled(Choose(axes.Contains(axis), extent, 1)));
    kept_.push_back(settled(Choose(axes.Contains(axis), 1, extent)));
  }
}

// Each run of adjacent axes is merged, and reduced as one.
const Value* Reducer::FoldStaticAxes(Fn combine, const Value* x) const {
  Shape merged;
  Ints runs;
  for (int axis = 0; axis < x->rank(); ++axis) {
    if (axes_.Contains(axis) == 0) {
      merged.push_back(shape_[axis]);
      continue;
    }
    if (axes_.Contains(axis - 1) == 0) {
      runs.push_back(std::ssize(merged));
      merged.emplace_back(1);
    }
    merged.back() = merged.back() * shape_[axis];
  }
  x = b_.Emit(Reshape{merged}, {x});
  for (int64_t axis : runs) x = b_.Emit(Reduce{combine, axis}, {x});
  return x;
}

// Each extent d in turn is split into (1, d) if its axis is listed and (d, 1) if not, and the
// second of the two is reduced.
const Value* Reducer::FoldRunTimeAxes(Fn combine, const Value* x) const {
  const int rank = x->rank();
  for (int axis = 0; axis < rank; ++axis) {
    const Shape split =
        Join({Subshape(kept_, 0, axis + 1), {folded_[axis]}, Subshape(shape_, axis + 1, rank)});
    x = b_.Emit(Reduce{combine, axis + 1}, {b_.Emit(Reshape{split}, {x})});
  }
  return x;
}

const Value* Reducer::FoldAxes(Fn combine, const Value* x) const {
  return axes_.is_static() ? FoldStaticAxes(combine, x) : FoldRunTimeAxes(combine, x);
}

Formula Reducer::Fold(Fn combine, Formula x) const {
  return {b_, b_.Emit(Reshape{kept_}, {FoldAxes(combine, x.value())})};
}

Formula Reducer::Mean(Formula x) const {
  // The mean of integers fits their type even where their sum does not.
  const DType dtype = x.value()->dtype();
  const Formula wide = x.To(IsFloat(dtype) || ByteSize(dtype) == 8 ? dtype : DType::kI64);
  const Value* mean = DivideByCount(b_, FoldAxes(Fn::kAdd, wide.value()), Product(folded_));
  return Formula(b_, b_.Emit(Reshape{kept_}, {mean})).To(dtype);
}

Values ImportReduction(NodeContext& node,
                       const std::function<Formula(const Reducer&, Formula)>& compute) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  const Value* operand = node.ListOperand("axes", 1);
  const std::vector<Dim> listed = operand != nullptr ? ReadList(b, operand, "axes") : Shape();
  const bool none_means_all = !node.Flag("noop_with_empty_axes");
  const Axes axes = listed.empty() && none_means_all ? Axes::Leading(b, x->rank(), x->rank())
                                                     : Axes(b, listed, x->rank());
  const Reducer reducer(b, x->shape(), axes);
  const Value* y = compute(reducer, {b, x}).To(x->dtype()).value();
  return {
      b.Emit(Reshape{node.Flag("keepdims") ? reducer.kept() : axes.RemoveFrom(x->shape())}, {y})};
}

const Value* DivideByCount(Builder& b, const Value* sum, const Dim& count) {
  return b.Apply(Fn::kDiv, {sum, Convert(b, b.DimScalar(count), sum->dtype())});
}

Importer Reduction(Fn combine) {
  return [combine](NodeContext& node) {
    return ImportReduction(node,
                           [&](const Reducer& over, Formula x) { return over.Fold(combine, x); });
  };
}

Values ImportReduceMean(NodeContext& node) { return ImportReduction(node, &Reducer::Mean); }

}  // namespace sylvite
