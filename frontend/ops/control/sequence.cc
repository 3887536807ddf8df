#include <algorithm>
#include <format>

#include "frontend/file/element_type.h"
#include "frontend/limits.h"
#include "frontend/ops/build_loop.h"
#include "frontend/ops/control/importers.h"
#include "frontend/ops/control/sequence_parts.h"
#include "frontend/ops/indices.h"
#include "frontend/ops/late_rank.h"
#include "frontend/ops/shapes.h"
#include "ir/math/formula.h"
#include "support/error.h"

namespace sylvite {
namespace {

// Input `index` as a position from the front, which may be at most `last`. That is also the
// default.
Dim ReadPosition(NodeContext& node, size_t index, const Dim& length, const Dim& last) {
  Builder& b = node.builder();
  const Value* given = node.input(index);
  const Dim position = given != nullptr ? b.ReadDims(AsScalar(b, given, "position"))[0] : last;
  std::string message = "the sequence is empty";
  if (given != nullptr) {
    message = std::format("{} is out of range for {}",
                          position.constant() ? "position " + ToString(position) : "the position",
                          length.constant() ? "a sequence of " + ToString(length) : "the sequence");
  }
  auto require_at_most = [&](const Dim& low, const Dim& high) {
    if (ProvablyAtMost(high + 1, low)) throw UserError("{}", message);
    b.EmitAll(Check{low, Check::Relation::kAtMost, high, Failure::kBadIndex, message}, {});
  };
  if (position.range().min > kMaxDim || position.range().max < -kMaxDim) {
    throw UserError("{}", message);
  }
  require_at_most(0, last);
  if (given == nullptr) return last;
  require_at_most(-length, position);
  require_at_most(position, last);
  const Dim from_front = position + IsLess(position, 0) * length;
  return position.constant() || position.range().min >= 0 ? from_front
                                                          : SettleExtent(b, from_front, last);
}

Values Give(NodeContext& node, const Sequence& sequence) {
  return node.SetOutputs({sequence.ToValue()});
}

std::optional<int> RankOf(const Declaration& declaration) {
  if (!declaration.shape) return std::nullopt;
  return static_cast<int>(declaration.shape->size());
}

// The ranks that the tensor at `position` may have, or none if its rank is settled.
Ints OpenRanks(const Sequence& sequence, const Dim& position, std::optional<int> declared_rank) {
  const SequenceFacts& facts = sequence.facts;
  Ints ranks;
  if (facts.extents || facts.known_empty) return ranks;
  if (facts.tensors && !position.constant()) {
    for (const Value* tensor : *facts.tensors) ranks.push_back(tensor->rank());
  } else if (!facts.tensors && !declared_rank) {
    for (int rank = 0; rank <= kLongestDynamicList; ++rank) ranks.push_back(rank);
  }
  return ranks;
}

OnnxValue LateTensorAt(Builder& b, const Sequence& sequence, const Dim& position,
                       const Ints& ranks) {
  constexpr int kAxes = kLayoutColumns - kExtentColumns;
  const Value* row = ElementAt(b, sequence.layout, 0, position);
  const Dim start = ReadExtent(b, ElementAt(b, row, 0, kStartColumn));
  const Dim rank = ReadExtent(b, ElementAt(b, row, 0, kRankColumn));
  const int64_t highest = std::ranges::max(ranks);
  b.RequireAtMost(rank, highest, std::format("a tensor of the sequence has over {} axes", highest));
  const Formula is_axis = Formula(b, b.Emit(Iota{kAxes}, {})) < DimAs(b, rank, DType::kI64);
  const Value* extents =
      Select(is_axis, Formula(b, Narrow(b, row, 0, kExtentColumns, kAxes)), 1).value();
  const Dim count = ReadExtent(b, b.Emit(Reduce{Fn::kMul, 0}, {extents}));
  b.RequireAtMost(start + count, sequence.count(), "the sequence's layout is wrong");
  OnnxValue late = {
      .parts = {Narrow(b, sequence.elements, 0, start, count), b.DimScalar(rank), extents}};
  for (const int64_t each : ranks) late.late_ranks[each].resize(each);
  return late;
}

}  // namespace

Values ImportSequenceEmpty(NodeContext& node) {
  const std::optional<int64_t> code = node.Find<int64_t>("dtype");
  return Give(node, MakeSequence(node.builder(), code ? FromOnnxType(*code) : DType::kF32, {}));
}

Values ImportSequenceConstruct(NodeContext& node) {
  return Give(node, MakeSequence(node.builder(), node.input(0)->dtype(), node.inputs()));
}

Values ImportSequenceLength(NodeContext& node) {
  return {node.builder().DimScalar(Sequence::Of(node.values()[0]).length())};
}

Values ImportSequenceInsert(NodeContext& node) {
  const Sequence sequence = Sequence::Of(node.values()[0]);
  const Dim position = ReadPosition(node, 2, sequence.length(), sequence.length());
  return Give(node, InsertAt(node.builder(), sequence, position, node.input(1)));
}

Values ImportSequenceErase(NodeContext& node) {
  const Sequence sequence = Sequence::Of(node.values()[0]);
  const Dim position = ReadPosition(node, 1, sequence.length(), sequence.length() - 1);
  return Give(node, EraseAt(node.builder(), sequence, position));
}

Values ImportSequenceAt(NodeContext& node) {
  const Sequence sequence = Sequence::Of(node.values()[0]);
  const Dim position = ReadPosition(node, 1, sequence.length(), sequence.length() - 1);
  if (const Ints ranks = OpenRanks(sequence, position, node.declared_rank()); !ranks.empty()) {
    return node.SetOutputs({LateTensorAt(node.builder(), sequence, position, ranks)});
  }
  return {TensorAt(node.builder(), sequence, position, node.declared_rank())};
}

Values ImportSequenceMap(NodeContext& node) {
  const OnnxValues& inputs = node.values();
  const ModelGraph& body = node.Subgraph("body");
  if (body.inputs.size() != inputs.size()) {
    throw UserError("body has {} inputs, but must have {}", body.inputs.size(), inputs.size());
  }
  const Dim length = Sequence::Of(inputs[0]).length();
  for (const OnnxValue& input : inputs) {
    if (!input.kind.is_sequence) continue;
    node.builder().RequireEqual(Sequence::Of(input).length(), length,
                                "the sequences differ in length");
  }
  auto map = [&](Builder& b, const Dim& position) {
    const WithinTrip within(node.surroundings().state(), position);
    OnnxValues arguments = inputs;
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (!inputs[i].kind.is_sequence) continue;
      arguments[i] = OnnxValue::OfTensor(
          TensorAt(b, Sequence::Of(inputs[i]), position, RankOf(body.inputs[i])));
    }
    Values results;
    for (const OnnxValue& result : node.ImportSubgraph("body", b, arguments)) {
      if (result.kind != ValueKind()) throw UserError("body gives {}", ToString(result.kind));
      results.push_back(AtHighestRank(b, result).tensor());
    }
    return results;
  };

  // The results' element types are declared, or else a trial shows them.
  std::vector<DType> dtypes;
  if (std::ranges::all_of(body.outputs, [](const auto& each) { return each.dtype.has_value(); })) {
    for (const Declaration& output : body.outputs) dtypes.push_back(*output.dtype);
  } else {
    Region trial;
    Builder b(trial, &node.builder());
    for (const Value* result : map(b, b.FreshSymbol({0, kMaxDim}))) {
      dtypes.push_back(result->dtype());
    }
  }
  OnnxValues empty;
  for (DType dtype : dtypes) empty.push_back(MakeSequence(node.builder(), dtype, {}).ToValue());
  if (length == 0) return node.SetOutputs(empty);

  auto trip = [&](Builder& b, const Dim& position, const OnnxValues& so_far) {
    TripResults next;
    for (const Value* result : map(b, position)) {
      const Sequence sequence = Sequence::Of(so_far[next.carried.size()]);
      next.carried.push_back(InsertAt(b, sequence, sequence.length(), result).ToValue());
    }
    return next;
  };
  return node.SetOutputs(BuildLoop(node.builder(), length, nullptr, empty, trip).carried);
}

}  // namespace sylvite
