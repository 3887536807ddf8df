#include "frontend/ops/importers.h"
#include "frontend/ops/shapes.h"
#include "ir/math.h"

namespace sylvite {
namespace {

struct Reduced {
  const Value* value;
  Shape kept;  // The operand's shape, with 1 for each reduced axis.
  Dim count;   // Of the elements behind each result.
};

// Each run of adjacent axes is merged, and reduced as one.
Reduced ReduceStaticAxes(Builder& b, const Value* x, Fn combine, const Axes& axes) {
  Reduced result{nullptr, x->shape(), 1};
  Shape merged;
  Ints runs;
  for (int axis = 0; axis < x->rank(); ++axis) {
    const Dim& extent = x->shape()[axis];
    if (axes.Contains(axis) == 0) {
      merged.push_back(extent);
      continue;
    }
    if (axes.Contains(axis - 1) == 0) {
      runs.push_back(std::ssize(merged));
      merged.emplace_back(1);
    }
    merged.back() = merged.back() * extent;
    result.kept[axis] = 1;
    result.count = result.count * extent;
  }
  result.value = b.Emit(Reshape{merged}, {x});
  for (int64_t axis : runs) result.value = b.Emit(Reduce{combine, axis}, {result.value});
  return result;
}

// Each extent d in turn is split into (1, d) if its axis is listed and (d, 1) if not, and the
// second of the two is reduced.
Reduced ReduceRunTimeAxes(Builder& b, const Value* x, Fn combine, const Axes& axes) {
  Reduced result{x, x->shape(), 1};
  for (int axis = 0; axis < x->rank(); ++axis) {
    const Dim& extent = x->shape()[axis];
    const Dim is_listed = axes.Contains(axis);
    const Dim folded = SettleExtent(b, Choose(is_listed, extent, 1), Max(extent, 1));
    result.kept[axis] = SettleExtent(b, Choose(is_listed, 1, extent), Max(extent, 1));
    result.count = result.count * folded;
    Shape split = result.kept;
    split.insert(split.begin() + axis + 1, folded);
    result.value = b.Emit(Reduce{combine, axis + 1}, {b.Emit(Reshape{split}, {result.value})});
  }
  return result;
}

Values ImportReduction(NodeContext& node, Fn combine, bool averages) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  const Value* operand = node.ListOperand("axes", 1);
  const std::vector<Dim> listed = operand != nullptr ? ReadList(b, operand, "axes") : Shape();
  const bool none_means_all = !node.Flag("noop_with_empty_axes");
  const Axes axes = listed.empty() && none_means_all ? Axes::Leading(b, x->rank(), x->rank())
                                                     : Axes(b, listed, x->rank());
  Reduced reduced = axes.is_static() ? ReduceStaticAxes(b, x, combine, axes)
                                     : ReduceRunTimeAxes(b, x, combine, axes);
  if (averages) reduced.value = DivideByCount(b, reduced.value, reduced.count);
  const Shape shape = node.Flag("keepdims") ? reduced.kept : axes.RemoveFrom(x->shape());
  return {b.Emit(Reshape{shape}, {reduced.value})};
}

}  // namespace

const Value* DivideByCount(Builder& b, const Value* sum, const Dim& count) {
  return b.Apply(Fn::kDiv, {sum, Convert(b, b.DimScalar(count), sum->dtype())});
}

Importer Reduction(Fn combine) {
  return
      [combine](NodeContext& node) { return ImportReduction(node, combine, /*averages=*/false); };
}

Values ImportReduceMean(NodeContext& node) {
  return ImportReduction(node, Fn::kAdd, /*averages=*/true);
}

}  // namespace sylvite
