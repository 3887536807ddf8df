#include "frontend/fork.h"

#include <algorithm>
#include <format>
#include <set>

#include "frontend/node_order.h"
#include "frontend/ops/indices.h"
#include "frontend/ops/text/string_flow.h"
#include "support/quote.h"

namespace sylvite {

std::vector<const ModelNode*> GraphWalk::Fork::ImportIndependent(Nodes nodes) {
  std::set<std::string> affected = {question_.input};
  std::vector<const ModelNode*> dependent, independent;
  for (const ModelNode* node : nodes) {
    const bool depends = std::ranges::any_of(
        ReadsOf(*node), [&](const std::string& name) { return affected.contains(name); });
    if (depends) affected.insert(node->outputs.begin(), node->outputs.end());
    (depends ? dependent : independent).push_back(node);
  }
  // Outside the arms they are computed once, and a constant stays one.
  walk_.ImportNodes(independent);
  return dependent;
}

bool GraphWalk::Fork::AlignShapes(Branches& branches, Arms& arms) const {
  bool are_alike = true;
  for (const auto& [name, readers] : unread_) {
    const OnnxValue& first = arms[0].values_.at(name);
    OnnxValue& second = arms[1].values_.at(name);
    if (!first.exists() || !second.exists()) continue;
    const std::optional<OnnxValue> aligned = branches.ShapedLike(first, second);
    if (aligned) second = *aligned;
    are_alike &= aligned || readers == 0;
  }
  return are_alike;
}

size_t GraphWalk::Fork::ImportInArms(Nodes nodes, Branches& branches, Arms& arms) {
  std::map<std::string, int> readers;
  for (const ModelNode& node : walk_.graph_.nodes) {
    for (const std::string& name : ReadsOf(node)) ++readers[name];
  }
  auto is_output = [&](const std::string& name) {
    return std::ranges::count(walk_.graph_.outputs, name, &Declaration::name) != 0;
  };

  // The batches double, so that a fork within an arm soon has room for its own dependants.
  size_t done = 0;
  do {
    const Nodes batch = nodes.subspan(done, std::clamp<size_t>(done, 1, nodes.size() - done));
    done += batch.size();
    arms[0].ImportNodes(batch);
    // What we cannot compile for a less likely answer must not stop the whole model.
    const int malformed = walk_.state_.malformed_nodes;
    arms[1].ImportNodes(batch);
    walk_.state_.malformed_nodes = malformed;

    for (const ModelNode* node : batch) {
      for (const std::string& name : ReadsOf(*node)) {
        if (unread_.contains(name)) --unread_[name];
      }
      for (const std::string& name : node->outputs) unread_[name] = readers[name];
    }
    std::erase_if(unread_,
                  [&](const auto& entry) { return entry.second == 0 && !is_output(entry.first); });
  } while (arms[0].faults_.empty() && arms[1].faults_.empty() && !AlignShapes(branches, arms) &&
           done < nodes.size());
  return done;
}

void GraphWalk::Fork::Join(Branches& branches, Arms& arms, bool has_lasting_fault) {
  const bool first_is_sound = arms[0].faults_.empty(), second_is_sound = arms[1].faults_.empty();
  if (!first_is_sound && (!second_is_sound || has_lasting_fault))
    throw SubgraphError(arms[0].faults_);

  const bool merges = first_is_sound && second_is_sound;
  std::vector<std::string> names;
  for (const auto& [name, readers] : unread_) {
    auto is_lost = [&](const GraphWalk& arm) {
      return arm.faults_.empty() && !arm.values_.at(name).exists();
    };
    if (std::ranges::any_of(arms, is_lost)) continue;
    names.push_back(name);
    for (const bool taken : {true, false}) {
      Branches::Arm& arm = branches.arm(taken);
      arm.outputs.push_back(arms[taken ? 0 : 1].values_.at(name));
      if (merges) ExposeText(arm.builder, arm.outputs.back());
    }
  }
  OnnxValues outputs =
      merges ? branches.Merge() : branches.KeepOnly(first_is_sound, walk_.premises_);
  for (size_t i = 0; i < names.size(); ++i) {
    if (merges) HideText(walk_.builder_, outputs[i]);
    walk_.Define(names[i], outputs[i]);
  }
}

std::vector<const ModelNode*> GraphWalk::Fork::Run(Nodes nodes) {
  Builder& b = walk_.builder_;
  const Value* condition = Selects(b, question_.selector, question_.answers[0]);
  const bool asks_again = question_.selector == walk_.selector_;
  const int64_t versions = walk_.versions_ * (asks_again ? 1 : std::ssize(question_.answers));
  if (versions > kMostVersions) {
    RequireTrue(b, condition,
                std::format("ranks and lengths that are decided during the call would need more "
                            "than {} versions of it, which is the limit",
                            kMostVersions));
    walk_.premises_.emplace_back(condition, true);
    return {nodes.begin(), nodes.end()};
  }

  const std::vector<const ModelNode*> dependent = ImportIndependent(nodes);
  const std::string origin = walk_.OriginOf(*dependent[0]);
  b.set_origin(origin);
  Branches branches(b, condition);
  auto walk_of = [&](bool taken) {
    Premises premises = walk_.premises_;
    premises.emplace_back(condition, taken);
    GraphWalk arm(walk_, walk_.graph_, branches.arm(taken).builder, branches.arm(taken).faults,
                  premises);
    arm.versions_ = versions;
    arm.selector_ = question_.selector;
    return arm;
  };
  Arms arms = {walk_of(true), walk_of(false)};
  const int malformed = walk_.state_.malformed_nodes;
  const size_t done = ImportInArms(dependent, branches, arms);
  Blame(origin, b, walk_.faults_,
        [&] { Join(branches, arms, walk_.state_.malformed_nodes != malformed); });
  for (const auto& [name, readers] : unread_) walk_.MarkLost(name);
  return {dependent.begin() + static_cast<ptrdiff_t>(done), dependent.end()};
}

}  // namespace sylvite
