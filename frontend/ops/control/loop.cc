#include <algorithm>
#include <numeric>

#include "frontend/ops/build_loop.h"
#include "frontend/ops/control/importers.h"
#include "frontend/ops/late_rank.h"
#include "frontend/ops/merge.h"
#include "frontend/ops/shapes.h"
#include "ir/fold.h"
#include "ir/math.h"
#include "support/error.h"

namespace sylvite {
namespace {

LoopForm* FormOfBody(NodeContext& node) {
  return &node.surroundings().state().loop_forms[&node.Subgraph("body")];
}

// `extra` is how many outputs the body has that the node has not.
void CheckBody(NodeContext& node, size_t inputs, size_t carried, size_t extra) {
  const ModelGraph& body = node.Subgraph("body");
  if (body.inputs.size() != inputs) {
    throw UserError("its body has {} inputs, but must have {}", body.inputs.size(), inputs);
  }
  const size_t least = extra + std::max(carried, node.output_count());
  if (body.outputs.size() < least) {
    throw UserError("its body has {} outputs, but needs {}", body.outputs.size(), least);
  }
}

// Of a late tensor, this is its elements.
const Value* TensorOf(const OnnxValue& value, std::string_view what) {
  if (value.kind != ValueKind()) throw UserError("{} cannot be {}", what, ToString(value.kind));
  return value.parts[0];
}

// Divides the outputs of a body, from `first` on, into the carried values and the parts of the scan
// outputs.
TripResults Divide(const OnnxValues& outputs, size_t first, size_t carried) {
  TripResults trip;
  for (size_t i = first; i < outputs.size(); ++i) {
    if (i < first + carried) {
      trip.carried.push_back(outputs[i]);
    } else {
      TensorOf(outputs[i], "a scan output");
      std::ranges::copy(outputs[i].parts, std::back_inserter(trip.scanned));
    }
  }
  return trip;
}

// A body may declare its trip number and its condition as lists of one element.
OnnxValue AsDeclared(Builder& b, const Value* scalar, const Declaration& input) {
  return OnnxValue::OfTensor(
      b.Emit(Reshape{Shape(input.shape ? input.shape->size() : 0, 1)}, {scalar}));
}

// From 0 to kMaxDim, which is no limit.
Dim ReadTripCount(Builder& b, const Value* count) {
  if (count == nullptr) return kMaxDim;
  const Dim given = ReadList(b, AsScalar(b, count, "the trip count"), "the trip count")[0];
  return SettleExtent(b, Min(Max(given, 0), kMaxDim));
}

// Scan's list of one number for each of `count` values. It is all zeros by default.
Ints ListFor(NodeContext& node, const std::string& name, size_t count) {
  Ints list = node.Find<Ints>(name).value_or(Ints(count));
  if (list.size() != count) {
    throw UserError("{} has {} elements, but must have {}", name, list.size(), count);
  }
  if (name.ends_with("directions") &&
      !std::ranges::all_of(list, [](int64_t flag) { return flag == 0 || flag == 1; })) {
    throw UserError("each of {} must be 0 or 1", name);
  }
  return list;
}

// Strings come here with one more axis, for their width: see StringFlow.
int RankInModel(const Value* x) { return x->rank() - (x->dtype() == DType::kString ? 1 : 0); }

struct ScanInput {
  const Value* tensor;
  int axis;
  bool is_reversed;
};

// The extent that the inputs must share along their axes.
Dim CommonLength(Builder& b, const std::vector<ScanInput>& inputs, std::string_view what) {
  const Dim& length = inputs[0].tensor->shape()[inputs[0].axis];
  for (const ScanInput& input : inputs) {
    const Dim& other = input.tensor->shape()[input.axis];
    b.RequireEqual(
        length, other,
        std::format("its inputs differ in {}: {} and {}", what, ToString(length), ToString(other)));
  }
  return length;
}

LoopResults Scan(NodeContext& node, Builder& b, const OnnxValues& states,
                 const std::vector<ScanInput>& inputs, const Dim& length) {
  auto body = [&](Builder& inner, const Dim& trip, OnnxValues arguments) {
    const WithinTrip within(node.surroundings().state(), trip);
    for (const ScanInput& input : inputs) {
      const Dim index = input.is_reversed ? length - 1 - trip : trip;
      arguments.push_back(OnnxValue::OfTensor(ElementAt(inner, input.tensor, input.axis, index)));
    }
    OnnxValues outputs = node.ImportSubgraph("body", inner, arguments);
    for (size_t i = states.size(); i < outputs.size(); ++i)
      outputs[i] = AtHighestRank(inner, outputs[i]);
    return Divide(outputs, 0, states.size());
  };
  return BuildLoop(b, length, nullptr, states, body, FormOfBody(node));
}

// Opset 8 scans each member of a batch along axis 1, for a length of its own.
Values ImportBatchedScan(NodeContext& node, size_t state_count) {
  Builder& b = node.builder();
  const Values tensors(node.inputs().begin() + 1, node.inputs().end());
  const Ints directions = ListFor(node, "directions", tensors.size() - state_count);
  std::vector<ScanInput> batches;
  std::vector<ScanInput> sequences;
  for (size_t i = 0; i < tensors.size(); ++i) {
    RequireRank(tensors[i], i < state_count ? 1 : 2, std::format("input {}", i + 1));
    batches.push_back({tensors[i], 0, false});
    if (i >= state_count) sequences.push_back({tensors[i], 1, directions[i - state_count] != 0});
  }
  const Dim batch = CommonLength(b, batches, "batch size");
  const Dim longest = CommonLength(b, sequences, "length");
  const Value* lengths = node.input(0);
  if (lengths != nullptr) {
    lengths = b.Conform(lengths, {batch}, "sequence_lens must have one element for each sequence");
  }

  auto scan_member = [&](Builder& inner, const Dim& member, const OnnxValues&) {
    const WithinTrip within(node.surroundings().state(), member);
    Dim length = longest;
    if (lengths != nullptr) {
      length = inner.ReadDims(ElementAt(inner, lengths, 0, member))[0];
      const std::string message = "sequence_lens must lie in 0.." + ToString(longest);
      inner.RequireAtMost(0, length, message);
      inner.RequireAtMost(length, longest, message);
      length = SettleExtent(inner, length, longest);
    }
    OnnxValues states;
    for (size_t i = 0; i < state_count; ++i) {
      states.push_back(OnnxValue::OfTensor(ElementAt(inner, tensors[i], 0, member)));
    }
    std::vector<ScanInput> inputs;
    for (const ScanInput& input : sequences) {
      inputs.push_back({ElementAt(inner, input.tensor, 0, member), 0, input.is_reversed});
    }
    const LoopResults results = Scan(node, inner, states, inputs, length);
    TripResults trip;
    for (const OnnxValue& state : results.carried)
      trip.scanned.push_back(AtHighestRank(inner, state).tensor());
    for (const Value* scanned : results.scanned) {
      Pad pad{Shape(scanned->rank(), 0), Shape(scanned->rank(), 0)};
      pad.after[0] = longest - scanned->shape()[0];
      trip.scanned.push_back(inner.Emit(pad, {scanned, Zeros(inner, {scanned->dtype(), {}})}));
    }
    return trip;
  };
  return BuildLoop(b, batch, nullptr, {}, scan_member).scanned;
}

}  // namespace

Values ImportLoop(NodeContext& node) {
  Builder& b = node.builder();
  const ModelGraph& graph = node.Subgraph("body");
  OnnxValues initial;
  for (size_t i = 2; i < node.values().size(); ++i) initial.push_back(node.values()[i]);
  const size_t count = initial.size();
  CheckBody(node, count + 2, count, 1);

  const Dim own_limit = ReadTripCount(b, node.input(0));
  // A count that comes from the inputs' shapes is bounded with them.
  const bool has_limit = own_limit != kMaxDim && KnownElements(node.input(0));
  const std::optional<int64_t> bound =
      has_limit ? std::nullopt : node.surroundings().state().max_trips;
  const Value* yes = b.Scalar(DType::kBool, 1);
  const Value* go_on = node.input(1) != nullptr ? AsScalar(b, node.input(1), "the condition") : yes;
  // The last condition tells whether the bound has cut the loop short.
  if (bound) initial.push_back(OnnxValue::OfTensor(go_on));

  std::vector<ValueKind> last_kinds;
  OnnxValues elements;  // Of the scan outputs. Only what is known of their ranks outlives a trip.
  const Moment before(b);
  auto body = [&](Builder& inner, const Dim& trip, const OnnxValues& carried) {
    const WithinTrip within(node.surroundings().state(), trip);
    OnnxValues arguments = {AsDeclared(inner, inner.DimScalar(trip), graph.inputs[0]),
                            AsDeclared(inner, yes, graph.inputs[1])};
    for (size_t i = 0; i < count; ++i) arguments.push_back(carried[i]);
    const OnnxValues outputs = node.ImportSubgraph("body", inner, arguments);
    TripResults results = Divide(outputs, 1, count);
    elements.assign(outputs.begin() + 1 + static_cast<ptrdiff_t>(count), outputs.end());
    for (OnnxValue& element : elements)
      KeepExtents(element, [&](const Dim& dim) { return before.Knows(dim); });
    last_kinds.clear();
    for (const OnnxValue& value : results.carried) last_kinds.push_back(value.kind);
    // The body's condition counts even if the node has none, as in ONNX Runtime. ONNX Script writes
    // a `for` with a `break` in that way.
    results.go_on = AsScalar(inner, TensorOf(outputs[0], "the condition"), "the condition");
    if (results.go_on->dtype() != DType::kBool) {
      throw UserError("its body's condition is {}, not bool", ToString(results.go_on->dtype()));
    }
    if (bound) results.carried.push_back(OnnxValue::OfTensor(results.go_on));
    return results;
  };
  LoopResults results =
      BuildLoop(b, Min(own_limit, bound.value_or(kMaxDim)), go_on, initial, body, FormOfBody(node));

  if (bound) {
    const Value* has_more = b.Apply(Fn::kLt, {b.DimScalar(results.trips), b.DimScalar(own_limit)});
    b.EmitAll(Assert{Failure::kOverBound, std::format("it needs more than {} trips", *bound)},
              {Not(b, b.Apply(Fn::kAnd, {results.carried.back().tensor(), has_more}))});
    results.carried.pop_back();
  }
  // An output has the type that the body gives, which may be what an optional input holds.
  for (size_t i = 0; i < count; ++i) {
    OnnxValue& value = results.carried[i];
    if (value.kind == last_kinds[i]) continue;
    b.EmitAll(Assert{Failure::kBadArgument, "it makes no trip, and an optional stays empty"},
              {value.parts[0]});
    value.parts.erase(value.parts.begin());
    value.kind = last_kinds[i];
  }
  OnnxValues outputs = results.carried;
  auto parts = results.scanned.begin();
  for (const OnnxValue& element : elements) {
    const auto end = parts + std::ssize(element.parts);
    outputs.push_back(element.is_late() ? StackLate(b, element, {parts, end})
                                        : OnnxValue::OfTensor(*parts));
    parts = end;
  }
  return node.SetOutputs(outputs);
}

Values ImportScan(NodeContext& node) {
  Builder& b = node.builder();
  const bool is_batched = node.opset() < 9;
  const int64_t total = std::ssize(node.inputs()) - (is_batched ? 1 : 0);
  const auto input_count = node.Get<int64_t>("num_scan_inputs");
  if (input_count < 1 || input_count > total) {
    throw UserError("num_scan_inputs is {}, but must lie in 1..{}", input_count, total);
  }
  const size_t state_count = total - input_count;
  CheckBody(node, total, state_count, 0);
  if (is_batched) return ImportBatchedScan(node, state_count);

  const size_t output_count = node.Subgraph("body").outputs.size() - state_count;
  const Ints input_axes = ListFor(node, "scan_input_axes", input_count);
  const Ints input_directions = ListFor(node, "scan_input_directions", input_count);
  const Ints output_axes = ListFor(node, "scan_output_axes", output_count);
  const Ints output_directions = ListFor(node, "scan_output_directions", output_count);
  OnnxValues states = node.values();
  states.resize(state_count);
  std::vector<ScanInput> inputs;
  for (int64_t i = 0; i < input_count; ++i) {
    const Value* input = node.input(state_count + i);
    inputs.push_back(
        {input, NormalizeAxis(input_axes[i], RankInModel(input)), input_directions[i] != 0});
  }
  LoopResults results = Scan(node, b, states, inputs, CommonLength(b, inputs, "length"));
  OnnxValues outputs = results.carried;
  for (size_t i = 0; i < output_count; ++i) {
    const Value* output = results.scanned[i];
    if (output_directions[i] != 0) output = Reversed(b, output);
    Ints order(output->rank() - 1);
    std::iota(order.begin(), order.end(), 1);
    order.insert(order.begin() + NormalizeAxis(output_axes[i], RankInModel(output)), 0);
    outputs.push_back(OnnxValue::OfTensor(b.Emit(Transpose{order}, {output})));
  }
  return node.SetOutputs(outputs);
}

}  // namespace sylvite
