#include <algorithm>

#include "frontend/element_type.h"
#include "frontend/ops/build_loop.h"
#include "frontend/ops/importers.h"
#include "frontend/ops/late_rank.h"
#include "frontend/ops/sequence_parts.h"
#include "frontend/ops/shapes.h"
#include "ir/error.h"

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
