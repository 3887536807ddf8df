// The routine knows one test, x <= threshold, which NaN fails. All others become that: strict ones
// by the next number down, sets by a search, and those that NaN must pass by a test of -x.

#include "frontend/ops/ml/forest.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <span>

#include "frontend/ops/indices.h"
#include "runtime/ml_routines.h"
#include "support/error.h"

namespace sylvite {
namespace {

using Test = Forest::Test;

// Each node that a root leads to, after its children. Trees can be too deep for recursion.
std::vector<int64_t> ChildrenFirst(const Forest& forest) {
  enum Mark : uint8_t { kNew, kOpen, kDone };
  std::vector<Mark> marks(forest.nodes.size(), kNew);
  std::vector<int64_t> order, pending;
  auto visit = [&](int64_t index) {
    Ensure(index >= 0 && index < std::ssize(marks), "a branch leads out of the forest");
    if (marks[index] == kOpen) throw UserError("a tree has a cycle");
    pending.push_back(index);
  };
  std::ranges::for_each(forest.roots, visit);
  while (!pending.empty()) {
    const int64_t index = pending.back();
    const Forest::Node& node = forest.nodes[index];
    if (marks[index] == kNew) {
      marks[index] = kOpen;
      if (node.test == Test::kLeaf) continue;
      visit(node.if_true);
      visit(node.if_false);
    } else {
      if (std::exchange(marks[index], kDone) == kOpen) order.push_back(index);
      pending.pop_back();
    }
  }
  return order;
}

template <typename Entry>
Tensor AsWords(const std::vector<Entry>& entries) {
  static_assert(sizeof(Entry) % 8 == 0);
  Tensor words(DType::kU64, {std::ssize(entries), sizeof(Entry) / 8});
  std::memcpy(words.mutable_bytes().data(), entries.data(), words.bytes().size());
  return words;
}

template <typename T>
class Tables {
 public:
  explicit Tables(const Forest& forest) : forest_(forest) {
    const std::vector<int64_t> order = ChildrenFirst(forest);
    for (const int64_t index : order) {
      const Forest::Node& node = forest.nodes[index];
      if (node.test == Test::kLeaf) continue;
      if (node.feature < 0 || node.feature >= kMaxDim / 2) {
        throw UserError("there is no feature {}", node.feature);
      }
      features_ = std::max(features_, node.feature + 1);
    }
    nodes_.resize(trees());
    std::vector<Node> lowered(forest.nodes.size());
    for (const int64_t index : order) lowered[index] = Lower(forest.nodes[index], lowered);
    const Node idle = Leaf({});
    for (int64_t tree = 0; tree < trees(); ++tree) {
      Place(tree, tree < std::ssize(forest.roots) ? lowered[forest.roots[tree]] : idle);
    }
  }

  const Value* Emit(Builder& b, const Value* x) const {
    b.RequireAtMost(features_, x->shape()[1],
                    std::format("its trees read {} features, but its input has {}", features_,
                                ToString(x->shape()[1])));
    if (reads_negated_) {
      x = Prefix(b, x, features_, 1);
      x = b.Emit(Concat{1}, {x, (-Formula(b, x)).value()});
    }
    const Dim& rows = x->shape()[0];
    const Routine walk{x->dtype() == DType::kF64 ? "SylviteTreesF64" : "SylviteTreesF32",
                       {rows, x->shape()[1], forest_.targets, trees(), sums() ? 1 : 0},
                       {{x->dtype(), {rows, forest_.targets}}}};
    const Formula y(b, b.Emit(walk, {x, b.Literal(AsWords(nodes_)), b.Literal(AsWords(votes_))}));
    if (forest_.aggregate == Forest::Aggregate::kAverage) {
      return (y / std::max<int64_t>(std::ssize(forest_.roots), 1)).value();
    }
    if (sums()) return y.value();
    return Select(Equal(y, double{-kInfinity}), 0.0, negates_votes() ? -y : y).value();
  }

 private:
  using Node = TreeNode<T>;
  static constexpr T kInfinity = std::numeric_limits<T>::infinity();
  static constexpr T kNever = std::numeric_limits<T>::quiet_NaN();  // Nothing is at most this.
  static constexpr uint32_t kItself = 0;  // The `next` of a leaf that has no place yet.

  int64_t trees() const { return *RoundUp(std::ssize(forest_.roots), kTreesInStep).constant(); }
  bool sums() const { return forest_.aggregate <= Forest::Aggregate::kSum; }
  bool negates_votes() const { return forest_.aggregate == Forest::Aggregate::kMin; }

  static T Before(T value) {
    return value == -kInfinity ? kNever : std::nextafter(value, -kInfinity);
  }

  // Member by member, so that padding stays zero and equal models give equal libraries.
  void Place(size_t position, const Node& node) {
    Node& placed = nodes_[position];
    placed.threshold = node.threshold;
    placed.feature = node.feature;
    placed.next = node.next == kItself ? static_cast<uint32_t>(position - 1) : node.next;
    placed.first_vote = node.first_vote;
  }

  void AddVote(int64_t target, T weight) {
    TreeVote<T>& vote = votes_.emplace_back();
    vote.weight = weight;
    vote.target = static_cast<uint32_t>(target);
  }

  Node Leaf(const std::vector<Forest::Vote>& votes) {
    const size_t first = votes_.size();
    for (const auto& [target, weight] : votes) {
      if (target < 0 || target >= forest_.targets) {
        throw UserError("a leaf votes for target {}, but there are {}", target, forest_.targets);
      }
      if (weight != 0 || !sums())
        AddVote(target, static_cast<T>(negates_votes() ? -weight : weight));
    }
    if (votes_.size() == first) AddVote(0, sums() ? 0 : -kInfinity);
    votes_.back().is_last = 1;
    return {kNever, 0, kItself, static_cast<uint32_t>(first)};
  }

  // Goes to `low` if the feature is at most `limit`, and else to `high`.
  Node Split(int64_t feature, T limit, bool nan_is_low, const Node& low, const Node& high) {
    if (nan_is_low) {
      reads_negated_ = true;
      const T mirrored = std::isnan(limit) ? kInfinity : Before(-limit);
      return Split(features_ + feature, mirrored, false, high, low);
    }
    const size_t next = nodes_.size();
    nodes_.resize(next + 2);
    Place(next, low);
    Place(next + 1, high);
    return {limit, static_cast<uint32_t>(feature), static_cast<uint32_t>(next), 0};
  }

  // The limits divide the numbers into stretches that go to `first` and `second` by turns.
  Node Search(int64_t feature, std::span<const T> limits, const Node& first, const Node& second) {
    if (limits.empty()) return first;
    const size_t half = limits.size() / 2;
    const bool turns = half % 2 == 0;
    const Node low = Search(feature, limits.first(half), first, second);
    const Node high =
        Search(feature, limits.subspan(half + 1), turns ? second : first, turns ? first : second);
    return Split(feature, limits[half], false, low, high);
  }

  Node Member(int64_t feature, const std::vector<double>& values, bool has_nan, const Node& inside,
              const Node& outside) {
    std::vector<T> members(values.begin(), values.end());
    std::erase_if(members, [](T member) { return std::isnan(member); });
    std::ranges::sort(members);
    members.erase(std::ranges::unique(members).begin(), members.end());
    std::vector<T> limits;
    for (const T member : members) limits.insert(limits.end(), {Before(member), member});
    const Node search = Search(feature, limits, outside, inside);
    return has_nan ? Split(feature, kInfinity, false, search, inside) : search;
  }

  Node Lower(const Forest::Node& node, const std::vector<Node>& lowered) {
    if (node.test == Test::kLeaf) return Leaf(node.votes);
    const Node& yes = lowered[node.if_true];
    const Node& no = lowered[node.if_false];
    const auto limit = static_cast<T>(node.threshold);
    switch (node.test) {
      case Test::kAtMost:
        return Split(node.feature, limit, node.nan_passes, yes, no);
      case Test::kBelow:
        return Split(node.feature, Before(limit), node.nan_passes, yes, no);
      case Test::kEqual:
        return Member(node.feature, {node.threshold}, node.nan_passes, yes, no);
      case Test::kUnequal:
        return Member(node.feature, {node.threshold}, false, no, yes);
      case Test::kMember:
        return Member(node.feature, node.members, node.nan_passes, yes, no);
      default:
        const T highest_failing = node.test == Test::kAbove ? limit : Before(limit);
        return Split(node.feature, std::isnan(limit) ? kInfinity : highest_failing,
                     !node.nan_passes, no, yes);
    }
  }

  const Forest& forest_;
  int64_t features_ = 1;  // A leaf reads the first.
  bool reads_negated_ = false;
  std::vector<Node> nodes_;
  std::vector<TreeVote<T>> votes_;
};

}  // namespace

const Value* EmitForest(Builder& b, const Forest& forest, const Value* x) {
  if (forest.targets < 1 || forest.targets > kMaxDim) {
    throw UserError("the number of targets is {}, but must lie in 1..{}", forest.targets, kMaxDim);
  }
  return x->dtype() == DType::kF64 ? Tables<double>(forest).Emit(b, x)
                                   : Tables<float>(forest).Emit(b, x);
}

}  // namespace sylvite
