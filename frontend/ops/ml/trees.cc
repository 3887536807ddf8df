#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "frontend/ops/indices.h"
#include "frontend/ops/ml/attributes.h"
#include "frontend/ops/ml/forest.h"
#include "frontend/ops/ml/importers.h"
#include "frontend/ops/ml/scores.h"
#include "ir/math.h"
#include "support/error.h"
#include "support/quote.h"

namespace sylvite {
namespace {

using Test = Forest::Test;

// Lists that have an element for each of `count` things.
struct Columns {
  NodeContext& node;
  int64_t count;

  Ints Integers(const std::string& name) const { return Checked(name, IntsOf(node, name)); }
  std::vector<double> Floats(const std::string& name) const {
    return Checked(name, FloatsOf(node, name));
  }
  std::vector<double> OfTensor(const std::string& name) const {
    return Checked(name, DoublesOf(node.Get<Tensor>(name)));
  }

  template <typename List>
  List Checked(const std::string& name, List list) const {
    RequireLength(name, list.size(), count);
    return list;
  }
};

// With what all versions spell alike.
std::vector<Forest::Node> ReadNodes(NodeContext& node) {
  for (const char* hint : {"nodes_hitrates", "nodes_hitrates_as_tensor"}) node.Ignore(hint);
  const Ints features = IntsOf(node, "nodes_featureids");
  const Columns columns = {node, std::ssize(features)};
  const Ints if_true = columns.Integers("nodes_truenodeids");
  const Ints if_false = columns.Integers("nodes_falsenodeids");
  Ints nan_passes = IntsOf(node, "nodes_missing_value_tracks_true");
  nan_passes.resize(features.size());
  std::vector<Forest::Node> nodes;
  for (size_t i = 0; i < features.size(); ++i) {
    nodes.push_back({.nan_passes = nan_passes[i] != 0,
                     .feature = features[i],
                     .if_true = if_true[i],
                     .if_false = if_false[i]});
  }
  return nodes;
}

Test ParseMode(const std::string& mode) {
  static const std::map<std::string_view, Test> tests = {
      {"BRANCH_LEQ", Test::kAtMost}, {"BRANCH_LT", Test::kBelow}, {"BRANCH_GTE", Test::kAtLeast},
      {"BRANCH_GT", Test::kAbove},   {"BRANCH_EQ", Test::kEqual}, {"BRANCH_NEQ", Test::kUnequal},
      {"LEAF", Test::kLeaf}};
  const auto found = tests.find(mode);
  if (found == tests.end()) throw UserError("there is no node mode {}", Quote(mode));
  return found->second;
}

// The older operators name a node by its tree and a number. Their votes' lists start with `prefix`.
Forest ReadNamedNodes(NodeContext& node, const std::string& prefix, int64_t targets) {
  Forest forest = {.nodes = ReadNodes(node), .targets = targets};
  const Columns columns = {node, std::ssize(forest.nodes)};
  const Ints trees = columns.Integers("nodes_treeids");
  const Ints numbers = columns.Integers("nodes_nodeids");
  const std::vector<double> thresholds = columns.Floats("nodes_values");
  using Modes = std::vector<std::string>;
  const Modes modes =
      columns.Checked("nodes_modes", node.Find<Modes>("nodes_modes").value_or(Modes()));

  std::map<std::pair<int64_t, int64_t>, int64_t> positions;
  std::set<int64_t> seen_trees;
  for (int64_t i = 0; i < columns.count; ++i) {
    if (!positions.emplace(std::pair(trees[i], numbers[i]), i).second) {
      throw UserError("tree {} has node {} twice", trees[i], numbers[i]);
    }
    if (seen_trees.insert(trees[i]).second) forest.roots.push_back(i);
  }
  auto position_of = [&](int64_t tree, int64_t number) {
    const auto found = positions.find({tree, number});
    if (found == positions.end()) throw UserError("tree {} has no node {}", tree, number);
    return found->second;
  };
  for (int64_t i = 0; i < columns.count; ++i) {
    Forest::Node& each = forest.nodes[i];
    each.test = ParseMode(modes[i]);
    each.threshold = thresholds[i];
    if (each.test == Test::kLeaf) continue;
    each.if_true = position_of(trees[i], each.if_true);
    each.if_false = position_of(trees[i], each.if_false);
  }

  const Ints vote_targets = IntsOf(node, prefix + "ids");
  const Columns votes = {node, std::ssize(vote_targets)};
  const Ints vote_trees = votes.Integers(prefix + "treeids");
  const Ints vote_nodes = votes.Integers(prefix + "nodeids");
  const std::vector<double> weights = votes.Floats(prefix + "weights");
  for (int64_t i = 0; i < votes.count; ++i) {
    forest.nodes[position_of(vote_trees[i], vote_nodes[i])].votes.push_back(
        {vote_targets[i], weights[i]});
  }
  return forest;
}

// `thresholds` names the attribute that may hold them as f64.
Formula Scores(NodeContext& node, const Forest& forest, const std::string& thresholds) {
  Builder& b = node.builder();
  const Value* x = AsSamples(b, node.input(0));
  const bool is_wide = x->dtype() == DType::kF64 ||
                       node.Find<Tensor>(thresholds).value_or(Tensor()).dtype() == DType::kF64;
  return {b, EmitForest(b, forest, Convert(b, x, is_wide ? DType::kF64 : DType::kF32))};
}

Formula ScoresFromBase(NodeContext& node, const Forest& forest, const std::vector<double>& base) {
  const Formula scores = Scores(node, forest, "nodes_values_as_tensor");
  if (base.empty()) return scores;
  RequireLength("base_values", base.size(), forest.targets);
  return scores + Numbers(node.builder(), scores.dtype(), base);
}

template <typename Enum>
Enum AsEnum(double number, Enum last, std::string_view name) {
  if (!(number >= 0 && number <= static_cast<int>(last))) {
    throw UserError("{} holds {}, which is not in 0..{}", name, number, static_cast<int>(last));
  }
  return static_cast<Enum>(static_cast<int>(number));
}

// The sets follow each other in the order of their nodes, and NaN ends each.
void ReadMembers(NodeContext& node, Forest& forest) {
  const auto values = DoublesOf(node.Find<Tensor>("membership_values").value_or(Tensor()));
  size_t next = 0;
  for (Forest::Node& each : forest.nodes) {
    if (each.test != Test::kMember) continue;
    if (next >= values.size()) throw UserError("membership_values has too few sets");
    while (next < values.size() && !std::isnan(values[next]))
      each.members.push_back(values[next++]);
    ++next;
  }
}

}  // namespace

Values ImportTreeEnsemble(NodeContext& node) {
  Forest forest = {.nodes = ReadNodes(node), .roots = IntsOf(node, "tree_roots")};
  const Columns columns = {node, std::ssize(forest.nodes)};
  const std::vector<double> modes = columns.OfTensor("nodes_modes");
  const std::vector<double> thresholds = columns.OfTensor("nodes_splits");
  const Ints true_is_leaf = columns.Integers("nodes_trueleafs");
  const Ints false_is_leaf = columns.Integers("nodes_falseleafs");
  const Ints targets = IntsOf(node, "leaf_targetids");
  const std::vector<double> weights = Columns{node, std::ssize(targets)}.OfTensor("leaf_weights");

  // The leaves go after the other nodes.
  auto position_of = [&](int64_t index, bool is_leaf) {
    if (index < 0 || index >= (is_leaf ? std::ssize(targets) : columns.count)) {
      throw UserError("there is no {} {}", is_leaf ? "leaf" : "node", index);
    }
    return is_leaf ? columns.count + index : index;
  };
  for (int64_t& root : forest.roots) root = position_of(root, false);
  for (int64_t i = 0; i < columns.count; ++i) {
    Forest::Node& each = forest.nodes[i];
    each.test = AsEnum(modes[i], Test::kMember, "nodes_modes");
    each.threshold = thresholds[i];
    each.if_true = position_of(each.if_true, true_is_leaf[i] != 0);
    each.if_false = position_of(each.if_false, false_is_leaf[i] != 0);
  }
  for (size_t i = 0; i < targets.size(); ++i) {
    forest.nodes.push_back({.votes = {{targets[i], weights[i]}}});
    forest.targets = std::max(forest.targets, std::min(targets[i], kMaxDim) + 1);
  }
  ReadMembers(node, forest);
  forest.targets = node.Find<int64_t>("n_targets").value_or(forest.targets);
  auto read = [&](const std::string& name, auto last) {
    return AsEnum(static_cast<double>(node.Get<int64_t>(name)), last, name);
  };
  forest.aggregate = read("aggregate_function", Forest::Aggregate::kMax);
  const Formula y = Transform(Scores(node, forest, "nodes_splits"),
                              read("post_transform", PostTransform::kProbit));
  return {Convert(node.builder(), y.value(), node.input(0)->dtype())};
}

Values ImportTreeEnsembleRegressor(NodeContext& node) {
  Forest forest = ReadNamedNodes(node, "target_", node.Find<int64_t>("n_targets").value_or(1));
  forest.aggregate = static_cast<Forest::Aggregate>(
      ChoiceOf(node, "aggregate_function", {"AVERAGE", "SUM", "MIN", "MAX"}));
  const Formula scores = ScoresFromBase(node, forest, FloatsOf(node, "base_values"));
  return {TransformTargets(scores, ReadPostTransform(node)).To(DType::kF32).value()};
}

Values ImportTreeEnsembleClassifier(NodeContext& node) {
  Builder& b = node.builder();
  const Tensor labels = OneListOf(node, {"classlabels_strings", "classlabels_int64s"});
  const PostTransform transform = ReadPostTransform(node);
  const Forest forest = ReadNamedNodes(node, "class_", labels.count());
  std::vector<double> base = FloatsOf(node, "base_values");
  const bool has_two_bases = base.size() == 2;
  if (labels.count() == 2 && base.size() == 1) base.push_back(0);
  const Ints classes = IntsOf(node, "class_ids");
  const bool has_one_score =
      labels.count() == 2 && std::set(classes.begin(), classes.end()).size() == 1;
  if (has_one_score && base.size() == 2) base[classes[0] == 0 ? 1 : 0] = 0;
  const Formula scores = ScoresFromBase(node, forest, base);
  if (!has_one_score) {
    return GiveLabelAndScores(node, labels, BestClass(scores), Transform(scores, transform));
  }
  // Two classes share one score, which is the second's whichever class it is listed under. It is
  // taken for a probability if no weight is negative.
  const Slice column{{0, classes[0]}, {1, 1}, {scores.value()->shape()[0], 1}};
  const Formula score(b, b.Emit(column, {scores.value()}));
  const bool is_probability = std::ranges::min(FloatsOf(node, "class_weights")) >= 0;
  const Formula pair = classes[0] != 0 || has_two_bases
                           ? Transform(scores, transform)
                           : PairFromScore(score, is_probability, transform);
  return GiveLabelAndScores(node, labels, (is_probability ? 0.5 : 0.0) < score, pair);
}

}  // namespace sylvite
