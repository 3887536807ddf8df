#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

#include "frontend/faults.h"
#include "frontend/ops/control.h"
#include "frontend/ops/merge.h"
#include "frontend/ops/shapes.h"
#include "ir/error.h"
#include "ir/fold.h"
#include "ir/math.h"

namespace sylvite {
namespace {

constexpr int kMostSplits = 1024;

std::optional<Dim> AsDim(const Value* condition) {
  const std::optional<std::vector<Dim>> elements = KnownElements(condition);
  return elements ? std::optional(elements->front()) : std::nullopt;
}

std::optional<bool> Decide(const Value* condition, const Premises& premises) {
  const std::optional<Dim> truth = AsDim(condition);
  if (truth && truth->constant()) return *truth != 0;
  for (const auto& [premise, value] : premises) {
    if (premise == condition) return value;
    const std::optional<Dim> known = AsDim(premise);
    if (!truth || !known) continue;
    const Dim one = value ? *known : 1 - *known;
    if (ProvablyAtMost(one, *truth)) return true;
    if (ProvablyAtMost(*truth, 1 - one)) return false;
  }
  return std::nullopt;
}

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
    if (output.sequence.tensors) update(*output.sequence.tensors);
  }
  return outputs;
}

// Imports an If once. `with_rest` has each arm take in all that follows the node.
class IfImporter {
 public:
  IfImporter(NodeContext& node, const Value* condition, bool with_rest)
      : node_(node),
        b_(node.builder()),
        before_(b_),
        condition_(condition),
        with_rest_(with_rest) {}

  OnnxValues Run() {
    if (const std::optional<bool> taken = Decide(condition_, node_.surroundings().premises())) {
      return ImportArm(*taken, b_);
    }
    std::array<Arm, 2> arms = {Arm(b_), Arm(b_)};
    TryArm(true, arms[0]);
    TryArm(false, arms[1]);
    if (arms[0].faults.empty() && arms[1].faults.empty()) return Merge(arms);

    if (has_lasting_fault_ || (!arms[0].faults.empty() && !arms[1].faults.empty())) {
      Faults faults = arms[0].faults;
      faults.insert(faults.end(), arms[1].faults.begin(), arms[1].faults.end());
      throw SubgraphError(faults);
    }
    const bool taken = arms[0].faults.empty();
    Require(taken, arms[taken ? 1 : 0].faults[0]);
    Arm& sound = arms[taken ? 0 : 1];
    return Inline(b_, sound.region, sound.outputs);
  }

 private:
  struct Arm {
    explicit Arm(Builder& outer) : builder(region, &outer) {}
    Region region;
    Builder builder;
    OnnxValues outputs;
    Faults faults;
  };

  OnnxValues ImportArm(bool taken, Builder& builder) const {
    const ModelGraph& graph = node_.Subgraph(taken ? "then_branch" : "else_branch");
    if (graph.outputs.size() != node_.output_count()) {
      throw UserError("it has {} outputs, but {} has {}", node_.output_count(), graph.attribute,
                      graph.outputs.size());
    }
    Premises premises = node_.surroundings().premises();
    premises.emplace_back(condition_, taken);
    return node_.surroundings().Import(graph, builder, {}, premises, with_rest_);
  }

  void TryArm(bool taken, Arm& arm) {
    const WalkState& state = node_.surroundings().state();
    const int malformed = state.malformed_nodes;
    try {
      arm.outputs = ImportArm(taken, arm.builder);
    } catch (const SubgraphError& error) {
      if (error.faults().empty()) throw;
      arm.faults = error.faults();
      has_lasting_fault_ |= state.malformed_nodes != malformed;
    }
  }

  void Require(bool taken, const std::string& otherwise) {
    const std::string message = "the inputs lead to an arm that cannot run: " + otherwise;
    if (const std::optional<Dim> truth = AsDim(condition_)) {
      b_.RequireEqual(*truth, taken ? 1 : 0, message);
    } else {
      b_.EmitAll(Assert{Failure::kBadArgument, message},
                 {taken ? condition_ : Not(b_, condition_)});
    }
    node_.surroundings().premises().emplace_back(condition_, taken);
  }

  void Reconcile(std::array<Arm, 2>& arms, size_t index) const {
    OnnxValue& first = arms[0].outputs[index];
    OnnxValue& second = arms[1].outputs[index];
    if (first.kind.is_optional) second = AsOptional(arms[1].builder, second);
    if (second.kind.is_optional) first = AsOptional(arms[0].builder, first);
    RequireOneType(first, second, std::format("output {}", index));
    if (!AdoptRank(arms[0].builder, first, second)) AdoptRank(arms[1].builder, second, first);
    if (!HaveOneRank(first, second)) {
      throw RankConflict(
          "its arms lead to the shapes {} and {}, and a graph's output whose rank is not known "
          "when compiling is not supported; decide the condition with --dim or --fix",
          ToString(first.parts.back()->shape()), ToString(second.parts.back()->shape()));
    }
    for (OnnxValue* value : {&first, &second}) {
      KeepFacts(value->sequence, [&](const Dim& dim) { return before_.Knows(dim); });
    }
  }

  // The value outside the arms, if there can be one. So shape arithmetic folds through an If.
  const Value* Hoist(const Value* first, const Value* second) const {
    if (first == second) return first;
    if (first->type != second->type) return nullptr;
    Values operands = {condition_};
    for (const Value* value : {first, second}) {
      const std::optional<std::vector<Dim>> elements = KnownElements(value);
      auto is_known = [&](const Dim& dim) { return before_.Knows(dim); };
      if (!elements || !std::ranges::all_of(*elements, is_known)) return nullptr;
      operands.push_back(b_.Emit(FromDims{value->type, *elements}, {}));
    }
    return operands[1] == operands[2] ? operands[1] : b_.Apply(Fn::kSelect, operands);
  }

  Dim MergeExtents(const Dim& first, const Dim& second) {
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

  OnnxValues Merge(std::array<Arm, 2>& arms) {
    for (size_t i = 0; i < arms[0].outputs.size(); ++i) Reconcile(arms, i);
    OnnxValues outputs = arms[0].outputs;
    If op;
    std::vector<const Value**> places;
    for (size_t i = 0; i < outputs.size(); ++i) {
      const OnnxValue& other = arms[1].outputs[i];
      outputs[i].sequence = JoinFacts(outputs[i].sequence, other.sequence);
      for (size_t part = 0; part < other.parts.size(); ++part) {
        const Value* first = outputs[i].parts[part];
        const Value* second = other.parts[part];
        outputs[i].parts[part] = Hoist(first, second);
        if (outputs[i].parts[part] != nullptr) continue;
        Type& type = op.results.emplace_back(first->type);
        std::ranges::transform(first->shape(), second->shape(), type.shape.begin(),
                               std::bind_front(&IfImporter::MergeExtents, this));
        arms[0].region.results.push_back(first);
        arms[1].region.results.push_back(second);
        places.push_back(&outputs[i].parts[part]);
      }
    }
    std::vector<Region> regions;
    for (Arm& arm : arms) regions.push_back(std::move(arm.region));
    const Values results = b_.EmitAll(std::move(op), {condition_}, std::move(regions));
    for (size_t i = 0; i < results.size(); ++i) *places[i] = results[i];
    return outputs;
  }

  NodeContext& node_;
  Builder& b_;
  const Moment before_;
  const Value* condition_;
  const bool with_rest_;
  bool has_lasting_fault_ = false;  // One that is not just a matter of the arm's types.
  std::vector<std::array<Dim, 3>> merged_extents_;
};

}  // namespace

Values ImportIf(NodeContext& node) {
  const Value* condition = AsScalar(node.builder(), node.input(0), "the condition");
  try {
    return node.SetOutputs(IfImporter(node, condition, /*with_rest=*/false).Run());
  } catch (const RankConflict&) {
    if (++node.surroundings().state().splits > kMostSplits) {
      throw Unsupported(
          "more than {} paths with different ranks are not supported; decide some conditions with "
          "--dim or --fix",
          kMostSplits);
    }
  }
  return node.EndGraph(IfImporter(node, condition, /*with_rest=*/true).Run());
}

}  // namespace sylvite
