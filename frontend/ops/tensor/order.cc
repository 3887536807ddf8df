// Operators that depend on the order of elements. As in NumPy, -0.0 equals 0.0, and NaN sorts last.

#include <bit>
#include <limits>

#include "frontend/ops/indices.h"
#include "frontend/ops/shapes.h"
#include "frontend/ops/tensor/importers.h"
#include "ir/math.h"
#include "runtime/routines.h"
#include "support/error.h"

namespace sylvite {
namespace {

// A u32 or u64 for each element, in the same order. NaN gets the greatest.
Formula OrderKeys(Builder& b, const Value* x) {
  const bool is_wide = ByteSize(x->dtype()) == 8;
  const DType key = is_wide ? DType::kU64 : DType::kU32;
  const int64_t top = is_wide ? INT64_MAX : INT32_MAX;
  auto from_signed = [&](Formula number) { return (number ^ ~top).As(key); };
  if (IsSignedInteger(x->dtype())) {
    return from_signed(Formula(b, x).To(is_wide ? DType::kI64 : DType::kI32));
  }
  if (!IsFloat(x->dtype())) return Formula(b, x).To(key);

  const Formula bits = Formula(b, Convert(b, x, is_wide ? DType::kF64 : DType::kF32)).Bits();
  const int64_t infinity = is_wide ? std::bit_cast<int64_t>(std::numeric_limits<double>::infinity())
                                   : std::bit_cast<int32_t>(std::numeric_limits<float>::infinity());
  const Formula magnitude = bits & top;
  return from_signed(Select(infinity < magnitude, top, Select(bits < 0, 0 - magnitude, magnitude)));
}

Formula Reversed(Formula keys) { return {keys.builder(), Not(keys.builder(), keys.value())}; }

std::string RoutineFor(const std::string& stem, const Value* keys) {
  return stem + (keys->dtype() == DType::kU64 ? "64" : "32");
}

Type SortScratch(const Value* keys, const Dim& count) { return {keys->dtype(), {count, 4}}; }

Dim ReadK(NodeContext& node, const Dim& length) {
  Builder& b = node.builder();
  Dim k = node.opset() < 10 ? node.Get<int64_t>("k")
                            : ReadList(b, AsScalar(b, node.input(1), "K"), "K")[0];
  const std::string message = std::format("K is not in 0..{}", ToString(length));
  b.RequireAtMost(0, k, message);
  b.RequireAtMost(k, length, message);
  return SettleExtent(b, k, length);
}

}  // namespace

Importer ArgReduction(Fn combine) {
  return [combine](NodeContext& node) -> Values {
    Builder& b = node.builder();
    const Formula x(b, node.input(0));
    const int rank = node.input(0)->rank();
    const int axis = NormalizeAxis(node.Get<int64_t>("axis"), rank);
    Shape shape = node.input(0)->shape();
    b.RequireAtMost(1, shape[axis], std::format("axis {} is empty", axis));

    Formula is_best = Equal(x, Formula(b, b.Emit(Reduce{combine, axis}, {x.value()})));
    if (IsFloat(x.dtype())) is_best = is_best | Formula(b, IsNaN(b, x.value()));
    const Formula position = Positions(b, shape[axis], axis, rank);
    const bool takes_last = node.Flag("select_last_index");
    const Formula candidates =
        Select(is_best, position.To(DType::kI32), takes_last ? 0 : INT32_MAX);
    const Value* best =
        b.Emit(Reduce{takes_last ? Fn::kMax : Fn::kMin, axis}, {candidates.value()});

    shape[axis] = 1;
    if (!node.Flag("keepdims")) shape.erase(shape.begin() + axis);
    return {b.Emit(Reshape{shape}, {b.Emit(Cast{DType::kI64}, {best})})};
  };
}

Values ImportTopK(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  const int axis = NormalizeAxis(node.Get<int64_t>("axis"), x->rank());
  const int last = x->rank() - 1;
  const Dim& length = x->shape()[axis];
  const Dim k = ReadK(node, length);
  node.Ignore("sorted");

  Formula ordered = OrderKeys(b, MoveAxis(b, x, axis, last));
  if (node.Find<int64_t>("largest").value_or(1) != 0) ordered = Reversed(ordered);
  const Value* keys = ordered.value();
  const Shape rows = Subshape(keys->shape(), 0, last);
  // Room for at least k more candidates pays for each sort.
  const Dim room = Min(length, 2 * k + 8);
  const Routine least{RoutineFor("SylviteLeast", keys),
                      {length, Product(rows), k, room},
                      {{DType::kI64, Join({rows, {k}})}, SortScratch(keys, room)}};
  const Value* positions = MoveAxis(b, b.EmitAll(least, {keys})[0], last, axis);
  return {b.Emit(Gather{axis}, {x, positions}), positions};
}

Values ImportUnique(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  const std::optional<int64_t> given = node.Find<int64_t>("axis");
  if (!given) x = b.Emit(Reshape{{x->type.count()}}, {x});
  const int axis = NormalizeAxis(given.value_or(0), x->rank());
  const Dim& length = x->shape()[axis];

  const Value* keys = OrderKeys(b, MoveAxis(b, x, axis, 0)).value();
  // NumPy counts all lone NaNs as one value, but no two slices with a NaN as equal.
  const bool nan_differs = IsFloat(x->dtype()) && x->rank() > 1;
  const Type list = {DType::kI64, {length}};
  const Routine unique{RoutineFor("SylviteUnique", keys),
                       {length, Product(Subshape(keys->shape(), 1, keys->rank())),
                        node.Flag("sorted") ? 1 : 0, nan_differs ? 1 : 0},
                       {list, list, list, {DType::kI64, {}}, SortScratch(keys, length)}};
  const Values found = b.EmitAll(unique, {keys});
  const Dim count = b.ReadDims(found[3])[0];
  const Value* firsts = Prefix(b, found[0], count);
  Values outputs = {Take(b, x, axis, firsts), firsts, found[1], Prefix(b, found[2], count)};
  outputs.resize(node.output_count());
  return outputs;
}

Values ImportNonMaxSuppression(NodeContext& node) {
  Builder& b = node.builder();
  const Value* boxes = node.input(0);
  const Value* scores = node.input(1);
  const std::string mismatch = std::format(
      "boxes and scores have the shapes {} and {}, but need [batches,n,4] and [batches,classes,n]",
      ToString(boxes->shape()), ToString(scores->shape()));
  if (scores->rank() != 3) throw UserError("{}", mismatch);
  const Dim& batches = scores->shape()[0];
  const Dim& classes = scores->shape()[1];
  const Dim& length = scores->shape()[2];
  b.Conform(boxes, {batches, length, 4}, mismatch);
  const auto format = node.Get<int64_t>("center_point_box");
  if (format != 0 && format != 1) throw UserError("center_point_box is {}, not 0 or 1", format);

  auto scalar = [&](size_t index, DType dtype, std::string_view name) {
    return node.input(index) != nullptr ? AsScalar(b, node.input(index), name) : b.Scalar(dtype, 0);
  };
  const Dim asked = ReadList(b, scalar(2, DType::kI64, "max_output_boxes_per_class"), "")[0];
  const Dim most = asked.range().min >= kMaxDim ? length : Min(Max(asked, 0), length);
  const Dim room = batches * classes * most;
  const Routine suppress{
      "SylviteSuppress",
      {length, batches, classes, most, format, node.input(4) != nullptr ? 1 : 0},
      {{DType::kI64, {room, 3}}, {DType::kI64, {}}, {DType::kU32, {length, kWordsPerBox}}}};
  const Values found = b.EmitAll(suppress, {boxes, scores, Reversed(OrderKeys(b, scores)).value(),
                                            scalar(3, DType::kF32, "iou_threshold"),
                                            scalar(4, DType::kF32, "score_threshold")});
  return {Prefix(b, found[0], b.ReadDims(found[1])[0])};
}

}  // namespace sylvite
