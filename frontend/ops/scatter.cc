#include <map>

#include "frontend/ops/importers.h"
#include "frontend/ops/indices.h"
#include "frontend/ops/shapes.h"
#include "ir/error.h"
#include "ir/math.h"
#include "ir/quote.h"
#include "runtime/routines.h"

namespace sylvite {
namespace {

std::optional<Combiner> ReadReduction(NodeContext& node) {
  static const std::map<std::string, std::optional<Combiner>> reductions = {
      {"none", std::nullopt},  {"add", Combiner::kAdd}, {"mul", Combiner::kMul},
      {"min", Combiner::kMin}, {"max", Combiner::kMax},
  };
  const std::string name = node.Find<std::string>("reduction").value_or("none");
  const auto found = reductions.find(name);
  if (found == reductions.end()) throw UserError("there is no reduction {}", Quote(name));
  return found->second;
}

// The data is `rows` rows of `width` elements, and `places` says which one each update is for.
const Value* ScatterRows(NodeContext& node, const Value* places, const Value* updates,
                         const Dim& rows, const Dim& width) {
  Builder& b = node.builder();
  const Value* data = node.input(0);
  const DType stored = data->dtype();
  const Dim count = places->type.count();
  const std::optional<Combiner> combiner = ReadReduction(node);
  if (!combiner) {
    return b.Emit(Routine{"SylviteScatter", {rows, width * ByteSize(stored), count}, {data->type}},
                  {data, places, updates});
  }

  const auto [wide, name] = !IsFloat(stored)        ? std::pair(DType::kI64, "SylviteCombineI64")
                            : stored == DType::kF64 ? std::pair(DType::kF64, "SylviteCombineF64")
                                                    : std::pair(DType::kF32, "SylviteCombineF32");
  // With its top bit flipped, a u64 has the order of an i64.
  const bool flips =
      stored == DType::kU64 && (combiner == Combiner::kMin || combiner == Combiner::kMax);
  auto flip = [&](const Value* x) { return flips ? (Formula(b, x) ^ INT64_MIN).value() : x; };
  const Routine routine{
      name, {rows, width, count, static_cast<int64_t>(*combiner)}, {{wide, data->shape()}}};
  const Value* combined =
      b.Emit(routine, {flip(Convert(b, data, wide)), places, flip(Convert(b, updates, wide))});
  return Convert(b, flip(combined), stored);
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
