#include <map>

#include "frontend/ops/indices.h"
#include "frontend/ops/shapes.h"
#include "frontend/ops/tensor/importers.h"
#include "ir/math.h"
#include "runtime/routines.h"
#include "support/error.h"
#include "support/quote.h"

namespace sylvite {
namespace {

// The data is `rows` rows of `width` elements, and `places` says which one each update is for.
const Value* CombineRows(Builder& b, Combiner combiner, const Value* data, const Value* places,
                         const Value* updates, const Dim& rows, const Dim& width) {
  const DType stored = data->dtype();
  const auto [wide, name] = !IsFloat(stored)        ? std::pair(DType::kI64, "SylviteCombineI64")
                            : stored == DType::kF64 ? std::pair(DType::kF64, "SylviteCombineF64")
                                                    : std::pair(DType::kF32, "SylviteCombineF32");
  // With its top bit flipped, a u64 has the order of an i64.
  const bool flips =
      stored == DType::kU64 && (combiner == Combiner::kMin || combiner == Combiner::kMax);
  auto flip = [&](const Value* x) { return flips ? (Formula(b, x) ^ INT64_MIN).value() : x; };
  const Routine routine{name,
                        {rows, width, places->type.count(), static_cast<int64_t>(combiner)},
                        {{wide, data->shape()}}};
  const Value* combined =
      b.Emit(routine, {flip(Convert(b, data, wide)), places, flip(Convert(b, updates, wide))});
  return Convert(b, flip(combined), stored);
}

// Each element's mean with its updates. That of integers is rounded down.
const Value* AverageRows(Builder& b, const Value* data, const Value* places, const Value* updates,
                         const Dim& rows, const Dim& width) {
  const DType stored = data->dtype();
  if (stored == DType::kBool) throw UserError("bools have no mean");
  const DType wide = IsFloat(stored) ? DType::kF64 : ByteSize(stored) == 8 ? stored : DType::kI64;
  auto widened = [&](const Value* x, const Dim& count) {
    return Formula(b, b.Emit(Reshape{{count, width}}, {Convert(b, x, wide)}));
  };
  auto sum = [&](Formula old, Formula more) {
    return Formula(b, CombineRows(b, Combiner::kAdd, old.value(), places, more.value(), rows,
                                  old.value()->shape()[1]));
  };
  const Dim count = places->type.count();
  const Formula old = widened(data, rows), more = widened(updates, count);
  auto ones = [&](const Dim& n) {
    return Formula(b, b.BroadcastTo(old.Number(1).value(), {n, 1}));
  };
  const Formula members = sum(ones(rows), ones(count));
  // Each term is divided first, so that no sum overflows where the mean does not.
  const Formula members_by_update(b,
                                  Take(b, members.value(), 0, b.Emit(Reshape{{count}}, {places})));
  const Formula old_share = old / members, share = more / members_by_update;
  Formula mean = sum(old_share, share);
  if (!IsFloat(stored)) {
    const Formula rest = sum(old - old_share * members, more - share * members_by_update);
    const Formula carry = rest / members;
    mean = mean + carry - (rest < carry * members).To(wide);
  }
  return b.Emit(Reshape{data->shape()}, {Convert(b, mean.value(), stored)});
}

const Value* ScatterRows(NodeContext& node, const Value* places, const Value* updates,
                         const Dim& rows, const Dim& width) {
  static const std::map<std::string, Combiner> combiners = {
      {"add", Combiner::kAdd},
      {"mul", Combiner::kMul},
      {"min", Combiner::kMin},
      {"max", Combiner::kMax},
  };
  Builder& b = node.builder();
  const Value* data = node.input(0);
  const std::string name = node.Find<std::string>("reduction").value_or("none");
  if (name == "none") {
    const std::vector<Dim> arguments = {rows, width * ByteSize(data->dtype()),
                                        places->type.count()};
    return b.Emit(Routine{"SylviteScatter", arguments, {data->type}}, {data, places, updates});
  }
  if (name == "mean" && node.opset() >= 29)
    return AverageRows(b, data, places, updates, rows, width);
  const auto found = combiners.find(name);
  if (found == combiners.end()) throw UserError("there is no reduction {}", Quote(name));
  return CombineRows(b, found->second, data, places, updates, rows, width);
}

const Value* ConformUpdates(NodeContext& node, const Shape& shape) {
  const Value* updates = node.input(2);
  // Only the checks matter: a routine reads its operands as flat memory.
  node.builder().Conform(updates, shape,
                         std::format("updates has the shape {}, but needs {}",
                                     ToString(updates->shape()), ToString(shape)));
  return updates;
}

}  // namespace

Values ImportScatterElements(NodeContext& node) {
  Builder& b = node.builder();
  const Value* data = node.input(0);
  const Value* indices = node.input(1);
  const int rank = data->rank();
  const int axis = NormalizeAxis(node.Get<int64_t>("axis"), rank);
  RequireElementIndices(b, data, indices, axis);
  const Value* updates = ConformUpdates(node, indices->shape());

  auto stride = [&](int of) {
    return DimAs(b, Product(Subshape(data->shape(), of + 1, rank)), DType::kI64);
  };
  Formula places = CheckedPositions(b, indices, data->shape()[axis]) * stride(axis);
  for (int other = 0; other < rank; ++other) {
    const Dim& extent = indices->shape()[other];
    if (other == axis || extent == 1) continue;
    places = places + Positions(b, extent, other, rank) * stride(other);
  }
  return {ScatterRows(node, places.value(), updates, data->type.count(), 1)};
}

Values ImportScatterND(NodeContext& node) {
  const Shape& shape = node.input(0)->shape();
  const Value* indices = node.input(1);
  const int length = TupleLength(indices, shape, 0);
  const Shape inner = Subshape(shape, length, node.input(0)->rank());
  const Value* updates =
      ConformUpdates(node, Join({Subshape(indices->shape(), 0, indices->rank() - 1), inner}));
  return {ScatterRows(node, CheckedTuples(node.builder(), indices, shape, 0), updates,
                      Product(Subshape(shape, 0, length)), Product(inner))};
}

}  // namespace sylvite
