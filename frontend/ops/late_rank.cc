#include "frontend/ops/late_rank.h"

#include <algorithm>

#include "frontend/faults.h"
#include "frontend/ops/indices.h"
#include "frontend/ops/shapes.h"
#include "runtime/sylvite.h"

namespace sylvite {
namespace {

constexpr int kHighestLateRank = SYLVITE_MAX_RANK;

void RequireFewAxes(int64_t rank) {
  if (rank > kHighestLateRank) {
    throw Unsupported("a rank that is decided during the call may reach {}, but the limit is {}",
                      rank, kHighestLateRank);
  }
}

// Control flow sees strings with one more axis, for their width: see StringFlow.
int WidthAxes(const OnnxValue& value) {
  return value.dtype() == DType::kString && value.table == nullptr ? 1 : 0;
}

// The first `rank` axes as one.
const Value* Flattened(Builder& b, const Value* x, int rank) {
  const Shape& shape = x->shape();
  return b.Emit(
      Reshape{Join({{Product(Subshape(shape, 0, rank))}, Subshape(shape, rank, x->rank())})}, {x});
}

Values MakeParts(Builder& b, const Value* elements, const Dim& rank, Shape extents) {
  RequireFewAxes(std::ssize(extents));
  extents.resize(kHighestLateRank, 1);
  return {elements, b.DimScalar(rank), b.DimVector(extents)};
}

Dim ReadLateExtent(Builder& b, const OnnxValue& late, int axis) {
  return b.ReadDims(Narrow(b, late.parts[2], 0, axis, 1))[0];
}

// The extent of `axis` in a squeezed tensor of this rank, if all that could end up there have the
// same one. `shape` has no extent that is sure to be 1.
std::optional<Dim> SqueezedExtent(const Shape& shape, int64_t rank, int64_t axis) {
  auto can_leave = [](std::span<const Dim> extents, int64_t count) {
    auto stays = [](const Dim& extent) { return ProvablyDifferent(extent, 1); };
    return std::ranges::count_if(extents, stays) <= count && count <= std::ssize(extents);
  };
  std::optional<Dim> found;
  for (size_t i = 0; i < shape.size(); ++i) {
    if (!can_leave(std::span(shape).first(i), axis) ||
        !can_leave(std::span(shape).subspan(i + 1), rank - 1 - axis))
      continue;
    if (found && found != shape[i]) return std::nullopt;
    found = shape[i];
  }
  return found;
}

}  // namespace

Ints RanksOf(const OnnxValue& late) {
  Ints ranks;
  for (const auto& [rank, extents] : late.late_ranks) ranks.push_back(rank);
  return ranks;
}

OnnxValue WithoutUnitAxes(Builder& b, const Value* x) {
  Shape shape = x->shape();
  std::erase(shape, Dim(1));
  Dim rank;
  int64_t lowest = 0;
  Shape extents(shape.size(), 1);
  for (const Dim& extent : shape) {
    // An extent of 1 adds nothing here, so it need not be left out.
    for (int axis = 0; axis < std::ssize(shape); ++axis) {
      extents[axis] = extents[axis] + IsEqual(rank, axis) * (extent - 1);
    }
    rank = rank + 1 - IsEqual(extent, 1);
    lowest += ProvablyDifferent(extent, 1) ? 1 : 0;
  }
  if (lowest == std::ssize(shape)) return OnnxValue::OfTensor(b.Emit(Reshape{shape}, {x}));

  OnnxValue late = {.parts = MakeParts(b, Flattened(b, x, x->rank()), rank, extents)};
  for (int64_t each = lowest; each <= std::ssize(shape); ++each) {
    KnownExtents& known = late.late_ranks[each];
    for (int64_t axis = 0; axis < each; ++axis) known.push_back(SqueezedExtent(shape, each, axis));
  }
  return late;
}

OnnxValue AsLate(Builder& b, const OnnxValue& value) {
  if (value.is_late()) return value;
  const Value* x = value.tensor();
  const int rank = x->rank() - WidthAxes(value);
  const Shape shape = Subshape(x->shape(), 0, rank);
  return {.parts = MakeParts(b, Flattened(b, x, rank), rank, shape),
          .table = value.table,
          .late_ranks = {{rank, KnownExtents(shape.begin(), shape.end())}}};
}

OnnxValue AtRank(Builder& b, const OnnxValue& late, int64_t rank) {
  const Value* elements = late.parts[0];
  Shape shape;
  for (const std::optional<Dim>& known : late.late_ranks.at(rank)) {
    // A formula that holds at every rank is long, so it gets a symbol.
    shape.push_back(
        known ? *known
              : b.AsSymbol(ReadLateExtent(b, late, static_cast<int>(shape.size())), {0, kMaxDim}));
  }
  b.RequireEqual(Product(shape), elements->shape()[0],
                 "its elements do not fill the shape " + ToString(shape));
  shape = Join({shape, Subshape(elements->shape(), 1, elements->rank())});
  return {.parts = {b.Emit(Reshape{shape}, {elements})}, .table = late.table};
}

OnnxValue RequireLateRank(Builder& b, const OnnxValue& value, int64_t rank,
                          const std::string& otherwise) {
  if (!value.is_late()) return value;
  if (!value.late_ranks.contains(rank)) throw UserError("{}", otherwise);
  b.RequireEqual(b.ReadDims(RankOf(value))[0], rank, otherwise);
  return AtRank(b, value, rank);
}

OnnxValue AtHighestRank(Builder& b, const OnnxValue& value) {
  if (!value.is_late()) return value;
  return RequireLateRank(b, value, RanksOf(value)[0],
                         "an output of its body has lost an axis, which is not supported");
}

std::vector<Dim> ReadLateShape(Builder& b, const OnnxValue& late) {
  std::vector<Dim> dims = b.ReadDims(RankOf(late));
  for (int axis = 0; axis < RanksOf(late)[0]; ++axis) dims.push_back(ReadLateExtent(b, late, axis));
  return dims;
}

void JoinRanks(OnnxValue& value, const OnnxValue& other) {
  for (const auto& [rank, extents] : other.late_ranks) {
    KnownExtents& own = value.late_ranks.try_emplace(rank, extents).first->second;
    for (size_t axis = 0; axis < own.size(); ++axis) {
      if (own[axis] != extents[axis]) own[axis].reset();
    }
  }
}

void KeepExtents(OnnxValue& value, const std::function<bool(const Dim&)>& is_usable) {
  KeepFacts(value.sequence, is_usable);
  for (auto& [rank, extents] : value.late_ranks) {
    for (std::optional<Dim>& extent : extents) {
      if (extent && !is_usable(*extent)) extent.reset();
    }
  }
}

OnnxValue StackLate(Builder& b, const OnnxValue& element, const Values& stacked) {
  const Dim trips = stacked[0]->shape()[0];
  // What every trip has given. After no trip, that is the highest rank, with extents of 0.
  auto common = [&](const Value* rows, int64_t otherwise) {
    const Formula first(b, b.Emit(Reduce{Fn::kMax, 0}, {rows}));
    RequireAll(b, Equal(first, Formula(b, rows)).value(),
               "a scan output changes shape between trips");
    return Select(first < 0, otherwise, first);
  };
  const int64_t highest = RanksOf(element)[0];
  RequireFewAxes(highest + 1);
  const Value* rank = b.Emit(Reshape{}, {(common(stacked[1], highest) + 1).value()});
  const Value* inner = b.Emit(Reshape{{kHighestLateRank}}, {common(stacked[2], 0).value()});
  const Value* extents =
      b.Emit(Concat{0}, {b.DimVector({trips}), Prefix(b, inner, kHighestLateRank - 1)});
  OnnxValue stack = {.parts = {Flattened(b, stacked[0], 2), rank, extents}};
  for (auto [each, known] : element.late_ranks) {
    known.insert(known.begin(), trips);
    stack.late_ranks[each + 1] = known;
  }
  return stack;
}

}  // namespace sylvite
