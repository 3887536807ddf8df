#include "frontend/ops/control/branches.h"

#include <algorithm>
#include <format>
#include <functional>
#include <unordered_map>

#include "frontend/ops/late_rank.h"
#include "ir/fold.h"
#include "ir/math.h"
#include "ir/shape_search.h"

namespace sylvite {
namespace {

// Emits the nodes of a region that is sure to run, and gives what `outputs` have become.
OnnxValues Inline(Builder& b, Region& region, OnnxValues outputs) {
  std::unordered_map<const Value*, const Value*> moved;
  auto update = [&](Values& values) {
    for (const Value*& value : values) {
      if (auto found = moved.find(value); found != moved.end()) value = found->second;
    }
  };
  const std::function<void(Node&)> update_uses = [&](Node& node) {
    update(node.inputs);
    for (Region& inner : node.regions) {
      for (const auto& each : inner.nodes) update_uses(*each);
      update(inner.results);
    }
  };
  for (const auto& node : region.nodes) {
    update_uses(*node);
    b.set_origin(node->origin);
    const Values results = b.EmitAll(node->op, node->inputs, std::move(node->regions));
    for (size_t i = 0; i < results.size(); ++i) moved[node->outputs[i].get()] = results[i];
  }
  for (OnnxValue& output : outputs) {
    update(output.parts);
    if (auto found = moved.find(output.table); found != moved.end()) output.table = found->second;
    if (output.sequence.tensors) update(*output.sequence.tensors);
  }
  return outputs;
}

const Value* BeforeReshape(const Value* value) {
  return value->From<Reshape>() != nullptr ? value->operand() : value;
}

}  // namespace

bool Branches::Knows(const std::vector<Dim>& dims) const {
  return std::ranges::all_of(dims, [&](const Dim& dim) { return before_.Knows(dim); });
}

std::optional<OnnxValue> Branches::ShapedLike(const OnnxValue& first, OnnxValue second) {
  if (first.is_late() || second.is_late()) {
    return first.is_late() && second.is_late() ? std::optional(second) : std::nullopt;
  }
  if (!HaveOneRank(first, second) || first.sequence.extents != second.sequence.extents)
    return std::nullopt;
  const Value *model = first.tensor(), *tensor = second.tensor();
  if (model == nullptr || tensor == nullptr) return second;
  // Shape arithmetic would no longer fold.
  if (KnownElements(model) != KnownElements(tensor)) return std::nullopt;
  if (model->shape() == tensor->shape()) return second;

  const std::optional<Dim> truth = TruthOf(condition_);
  if (!truth || !Knows(model->shape()) || !Knows(tensor->shape())) return std::nullopt;
  Region not_taken;
  not_taken.Append(Check{*truth, Check::Relation::kEqual, 0, Failure::kBadArgument, ""}, {});
  if (SearchForDifference(not_taken, model->shape(), tensor->shape()) != Finding::kNeverDiffer)
    return std::nullopt;
  second.parts = {arms_[1].builder.Conform(
      tensor, model->shape(), "it does not have the shape " + ToString(model->shape()))};
  return second;
}

OnnxValues Branches::KeepOnly(bool taken, Premises& premises) {
  const std::string message = "the inputs lead to an arm that cannot run: " + arm(!taken).faults[0];
  if (const std::optional<Dim> truth = TruthOf(condition_)) {
    b_.RequireEqual(*truth, taken ? 1 : 0, message);
  } else {
    b_.EmitAll(Assert{Failure::kBadArgument, message}, {taken ? condition_ : Not(b_, condition_)});
  }
  premises.emplace_back(condition_, taken);
  return Inline(b_, arm(taken).region, arm(taken).outputs);
}

void Branches::Reconcile(size_t index) {
  OnnxValue& first = arms_[0].outputs[index];
  OnnxValue& second = arms_[1].outputs[index];
  if (first.kind.is_optional) second = AsOptional(arms_[1].builder, second);
  if (second.kind.is_optional) first = AsOptional(arms_[0].builder, first);
  RequireOneType(first, second, std::format("output {}", index));

  if (!AdoptRank(arms_[0].builder, first, second)) AdoptRank(arms_[1].builder, second, first);
  const bool is_late = NeedLateRank(first, second, std::format("output {}", index));
  for (Arm& arm : arms_) {
    OnnxValue& value = arm.outputs[index];
    if (is_late) value = AsLate(arm.builder, value);
    KeepExtents(value, [&](const Dim& dim) { return before_.Knows(dim); });
  }
}

// The value outside the arms, if there can be one. So shape arithmetic folds through an If.
const Value* Branches::Hoist(const Value* first, const Value* second) const {
  if (first == second) return first;
  if (const Value* source = BeforeReshape(first); source == BeforeReshape(second)) {
    if (first->type == second->type) return b_.Emit(Reshape{first->shape()}, {source});
    if (first->rank() == 1) return b_.Emit(Reshape{{source->type.count()}}, {source});
  }
  if (first->type != second->type) return nullptr;
  Values operands = {condition_};
  for (const Value* value : {first, second}) {
    const std::optional<std::vector<Dim>> elements = KnownElements(value);
    if (!elements || !Knows(*elements)) return nullptr;
    operands.push_back(b_.Emit(FromDims{value->type, *elements}, {}));
  }
  return operands[1] == operands[2] ? operands[1] : b_.Apply(Fn::kSelect, operands);
}

Dim Branches::MergeExtents(const Dim& first, const Dim& second) {
  if (first == second) return first;
  // Extents that are equal in each arm stay equal.
  for (const auto& [a, b, merged] : merged_extents_) {
    if (a == first && b == second) return merged;
  }
  const Dim merged = FreshExtent(b_, {std::min(first.range().min, second.range().min),
                                      std::max(first.range().max, second.range().max)});
  merged_extents_.push_back({first, second, merged});
  return merged;
}

OnnxValues Branches::Merge() {
  for (size_t i = 0; i < arms_[0].outputs.size(); ++i) Reconcile(i);
  OnnxValues outputs = arms_[0].outputs;
  If op;
  std::vector<const Value**> places;
  for (size_t i = 0; i < outputs.size(); ++i) {
    const OnnxValue& other = arms_[1].outputs[i];
    outputs[i].sequence = JoinFacts(outputs[i].sequence, other.sequence);
    JoinRanks(outputs[i], other);
    for (size_t part = 0; part < other.parts.size(); ++part) {
      const Value* first = outputs[i].parts[part];
      const Value* second = other.parts[part];
      outputs[i].parts[part] = Hoist(first, second);
      if (outputs[i].parts[part] != nullptr) continue;
      Type& type = op.results.emplace_back(first->type);
      std::ranges::transform(first->shape(), second->shape(), type.shape.begin(),
                             std::bind_front(&Branches::MergeExtents, this));
      arms_[0].region.results.push_back(first);
      arms_[1].region.results.push_back(second);
      places.push_back(&outputs[i].parts[part]);
    }
  }
  std::vector<Region> regions;
  for (Arm& arm : arms_) regions.push_back(std::move(arm.region));
  const Values results = b_.EmitAll(std::move(op), {condition_}, std::move(regions));
  for (size_t i = 0; i < results.size(); ++i) *places[i] = results[i];
  return outputs;
}

}  // namespace sylvite
