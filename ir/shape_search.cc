#include "ir/shape_search.h"

#include <algorithm>
#include <array>
#include <random>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "ir/fold.h"

namespace sylvite {
namespace {

constexpr int kMostTrials = 4000;
// In factors evaluated, which keeps the search short even on a huge graph.
constexpr int64_t kMostWork = 10'000'000;

// A value that the search chooses: that of a symbol, or which arm an If takes.
struct Variable {
  Interval range;
  int64_t value;
};

class Search {
 public:
  Finding Run(const Region& region, const std::vector<Dim>& a, const std::vector<Dim>& b) {
    Finding finding = Finding::kNothingPasses;
    int64_t most_passed = 0;
    for (int trial = 0; trial < kMostTrials && work_ < kMostWork; ++trial) {
      const std::vector<Variable> before = variables_;
      Mutate();
      derived_.clear();
      passed_ = 0;
      overflows_ = false;
      const bool passes = Passes(region);
      auto value_of = [&](const Dim& dim) { return ValueOf(dim); };
      const bool differ = passes && !std::ranges::equal(a, b, {}, value_of, value_of);
      if (passes && !overflows_) {
        if (differ) return Finding::kMayDiffer;
        finding = Finding::kNeverDiffer;
      } else if (finding == Finding::kNothingPasses && passed_ >= most_passed) {
        most_passed = passed_;  // Until some values pass, it keeps those that get furthest.
      } else {
        std::ranges::copy(before, variables_.begin());
      }
    }
    return finding;
  }

 private:
  size_t Below(size_t count) { return random_() % count; }

  // Small numbers, the sizes of images, and the neighbours of the constants in the formulas.
  int64_t Candidate() {
    const auto draw = [&](size_t count) { return static_cast<int64_t>(Below(count)); };
    const int64_t constant = constants_.empty() ? 1 : constants_[Below(constants_.size())];
    return std::array{draw(3),
                      draw(9),
                      draw(70),
                      draw(1100),
                      32 * draw(33),
                      int64_t{1} << draw(20),
                      constant - 1 + draw(3),
                      constant * draw(33)}[Below(8)];
  }

  // Checks tie variables together, so most moves change several in step.
  void Mutate() {
    if (variables_.empty()) return;
    auto set = [](Variable& variable, int64_t value) {
      variable.value = std::clamp(value, variable.range.min, variable.range.max);
    };
    Variable& one = variables_[Below(variables_.size())];
    Variable& other = variables_[Below(variables_.size())];
    const int64_t old = one.value, value = Candidate();
    const int64_t other_old = other.value;
    set(one, value);
    switch (Below(12)) {
      case 0:
        return set(one, other_old);
      case 1:
        return set(one, other_old + old);
      case 2:  // These three keep the difference of the two, their sum, and their product.
        return set(other, other_old + one.value - old);
      case 3:
        return set(other, other_old - one.value + old);
      case 4:
        return set(other, static_cast<int64_t>(__int128_t{other_old} * old /
                                               std::max<int64_t>(one.value, 1)));
      case 5:
        set(one, other_old);
        return set(other, old);
      case 6:
        for (Variable& variable : variables_) set(variable, value);
        return;
      case 7:
      case 8:
        for (Variable& variable : variables_)
          set(variable, variable.value == old ? value : variable.value);
        return;
      default:
        return;
    }
  }

  template <typename Key>
  int64_t Chosen(std::unordered_map<Key, size_t>& places, const Key& key, Interval range) {
    const auto [place, is_new] = places.try_emplace(key, variables_.size());
    if (is_new) variables_.push_back({range, std::clamp<int64_t>(1, range.min, range.max)});
    return variables_[place->second].value;
  }

  int64_t ValueOf(const Dim::Atom& atom) {
    ++work_;
    if (atom.kind == Dim::Atom::kSymbol) {
      const auto known = derived_.find(atom.name);
      return known != derived_.end() ? known->second : Chosen(symbols_, atom.name, atom.range);
    }
    const int64_t lhs = ValueOf(atom.lhs), rhs = ValueOf(atom.rhs);
    if (atom.kind == Dim::Atom::kFloorDiv) return FloorDiv(lhs, rhs).offset();
    return atom.kind == Dim::Atom::kMin ? std::min(lhs, rhs) : std::max(lhs, rhs);
  }

  int64_t ValueOf(const Dim& dim) {
    int64_t sum = dim.offset();
    if (sum != 0 && sum > -kMaxDim && sum < kMaxDim &&
        seen_constants_.insert(std::abs(sum)).second) {
      constants_.push_back(std::abs(sum));
    }
    for (const Dim::Term& term : dim.terms()) {
      int64_t product = term.coefficient;
      for (const auto& factor : term.factors) {
        overflows_ |= __builtin_mul_overflow(product, ValueOf(*factor), &product);
      }
      overflows_ |= __builtin_add_overflow(sum, product, &sum);
    }
    return sum;
  }

  bool Passes(const Region& region) {
    for (const auto& parameter : region.parameters) {
      if (ValueOf(parameter->type.count()) > kMaxDim) return false;
    }
    return std::ranges::all_of(region.nodes, [&](const auto& node) { return Passes(*node); });
  }

  bool Passes(const Node& node) {
    if (const auto* check = node.As<Check>()) {
      const int64_t lhs = ValueOf(check->lhs), rhs = ValueOf(check->rhs);
      const bool holds = check->relation == Check::Relation::kEqual ? lhs == rhs : lhs <= rhs;
      passed_ += holds ? 1 : 0;
      return holds;
    }
    if (const auto* loop = node.As<Loop>()) return ValueOf(loop->trips) <= ValueOf(loop->max_trips);
    if (!node.As<ToDim>() && !node.As<If>()) return true;

    const std::optional<std::vector<Dim>> operand = KnownElements(node.inputs[0]);
    if (const auto* to_dim = node.As<ToDim>()) {
      return !operand || Derive(to_dim->symbol, operand->front());
    }
    const int64_t truth = operand ? ValueOf(operand->front()) : Chosen(arms_, &node, {0, 1});
    const Region& arm = node.regions[truth != 0 ? 0 : 1];
    if (!Passes(arm)) return false;
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      for (int axis = 0; axis < node.outputs[i]->rank(); ++axis) {
        const Dim &merged = node.outputs[i]->shape()[axis], &own = arm.results[i]->shape()[axis];
        if (merged != own && !Derive(merged, own)) return false;
      }
    }
    return true;
  }

  // Says whether the value lies in the symbol's range.
  bool Derive(const Dim& symbol, const Dim& formula) {
    const int64_t value = ValueOf(formula);
    if (symbol.symbol() != nullptr) derived_[symbol.symbol()->name] = value;
    return symbol.range().min <= value && value <= symbol.range().max;
  }

  std::mt19937 random_{1};
  std::vector<Variable> variables_;
  std::unordered_map<std::string, size_t> symbols_;  // These two hold places in `variables_`.
  std::unordered_map<const Node*, size_t> arms_;
  std::vector<int64_t> constants_;
  std::unordered_set<int64_t> seen_constants_;
  int64_t work_ = 0;

  // Of the trial at hand.
  std::unordered_map<std::string_view, int64_t> derived_;
  int64_t passed_ = 0;
  bool overflows_ = false;
};

}  // namespace

Finding SearchForDifference(const Region& region, const std::vector<Dim>& a,
                            const std::vector<Dim>& b) {
  return Search().Run(region, a, b);
}

}  // namespace sylvite
