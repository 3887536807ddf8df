#include "ir/passes/learn_from_checks.h"

#include <algorithm>
#include <map>
#include <string>
#include <unordered_set>

#include "ir/rewrite.h"
#include "support/error.h"

namespace sylvite {
namespace {

using SymbolMap = std::map<std::string, Dim>;

// Checks such as a < b and b < a narrow each other by one, round after round.
constexpr int kMaxRounds = 8;
// Enough to bisect a range of extents twice over.
constexpr int kMaxProbes = 128;

Substitution By(const SymbolMap& values) {
  return [&values](const Dim::Atom& symbol) -> std::optional<Dim> {
    auto found = values.find(symbol.name);
    return found == values.end() ? std::nullopt : std::optional(found->second);
  };
}

Check Substituted(Check check, const SymbolMap& values) {
  check.lhs = Substitute(check.lhs, By(values));
  check.rhs = Substitute(check.rhs, By(values));
  return check;
}

std::vector<Dim> SymbolsOf(const Check& check) {
  std::vector<Dim> symbols;
  CollectSymbols(check.lhs, symbols);
  CollectSymbols(check.rhs, symbols);
  return symbols;
}

bool AlwaysFails(const Check& check) {
  return check.relation == Check::Relation::kEqual ? ProvablyDifferent(check.lhs, check.rhs)
                                                   : IsLess(check.rhs, check.lhs) == 1;
}

// A side that can wrap may pass at run time where the true integers would not.
bool MayWrap(const Dim& dim) {
  return !dim.constant() && (dim.range().min == INT64_MIN || dim.range().max == INT64_MAX);
}

// Finds one end of the values of a symbol for which a check might pass.
class EndSearch {
 public:
  EndSearch(const Check& check, const std::string& symbol, bool from_top)
      : check_(check), symbol_(symbol), from_top_(from_top) {}

  std::optional<int64_t> Run(Interval range) {
    int64_t end = from_top_ ? range.max : range.min;
    return FailsOn({end, end}) ? Bisect(range) : end;
  }

 private:
  std::optional<int64_t> Bisect(Interval range) {
    if (FailsOn(range)) return std::nullopt;
    if (range.min == range.max || --probes_left_ < 0) return from_top_ ? range.max : range.min;
    int64_t middle = range.min + (range.max - range.min) / 2;
    Interval low = {range.min, middle};
    Interval high = {middle + 1, range.max};
    std::optional<int64_t> end = Bisect(from_top_ ? high : low);
    return end ? end : Bisect(from_top_ ? low : high);
  }

  bool FailsOn(Interval range) const {
    return AlwaysFails(Substituted(check_, {{symbol_, Dim::Symbol(symbol_, range)}}));
  }

  const Check& check_;
  const std::string& symbol_;
  bool from_top_;
  int probes_left_ = kMaxProbes;
};

// For each of the inputs' symbols, the constant or the narrowest symbol that stands for it.
class Knowledge {
 public:
  explicit Knowledge(SymbolMap values) : values_(std::move(values)) {}

  const SymbolMap& values() const { return values_; }

  void LearnFrom(const std::vector<Precondition>& preconditions) {
    changed_ = true;
    for (int round = 0; changed_ && round < kMaxRounds; ++round) {
      changed_ = false;
      for (const Precondition& precondition : preconditions) {
        if (!Assume(precondition.check)) {
          throw UserError("{}{}no input shape passes this check and the model's others: {}",
                          precondition.origin, precondition.origin.empty() ? "" : ": ",
                          precondition.check.message);
        }
      }
    }
  }

 private:
  // These give false for a contradiction.

  bool Assume(const Check& original) {
    Check check = Substituted(original, values_);
    if (AlwaysFails(check)) return false;
    if (MayWrap(check.lhs) || MayWrap(check.rhs)) return true;
    std::vector<Dim> symbols = SymbolsOf(check);
    if (check.relation == Check::Relation::kEqual && symbols.size() == 2) {
      Dim gap = symbols[0] - symbols[1];
      for (const Dim& zero : {gap, Max(gap, -gap)}) {
        std::optional<Dim> scale = ExactDiv(check.lhs - check.rhs, zero);
        if (scale && ProvablyDifferent(*scale, 0)) return Unify(symbols[0], symbols[1]);
      }
    }
    return std::ranges::all_of(symbols, [&](const Dim& symbol) { return Narrow(check, symbol); });
  }

  bool Unify(const Dim& a, const Dim& b) {
    Interval range = {std::max(a.range().min, b.range().min),
                      std::min(a.range().max, b.range().max)};
    if (range.min > range.max) return false;
    Dim both = Dim::Symbol(std::min(a.symbol()->name, b.symbol()->name), range);
    Replace(a, both);
    Replace(b, both);
    return true;
  }

  bool Narrow(const Check& check, const Dim& symbol) {
    const Dim::Atom& atom = *symbol.symbol();
    std::optional<int64_t> min = EndSearch(check, atom.name, /*from_top=*/false).Run(atom.range);
    if (!min) return false;
    std::optional<int64_t> max =
        EndSearch(check, atom.name, /*from_top=*/true).Run({*min, atom.range.max});
    if (!max) return false;
    if (Interval range = {*min, *max}; range != atom.range) {
      Replace(symbol, Dim::Symbol(atom.name, range));
    }
    return true;
  }

  void Replace(const Dim& symbol, const Dim& replacement) {
    for (auto& [name, value] : values_) {
      if (value == symbol) value = replacement;
    }
    changed_ = true;
  }

  SymbolMap values_;
  bool changed_ = false;
};

void AddSymbols(const Shape& shape, SymbolMap& symbols) {
  for (const Dim& extent : shape) {
    if (extent.symbol() != nullptr) symbols[extent.symbol()->name] = extent;
  }
}

}  // namespace

Graph LearnFromChecks(const Graph& graph) {
  SymbolMap declared;
  for (const Port& input : graph.inputs) AddSymbols(input.shape.value_or(Shape()), declared);
  auto is_declared = [&](const Dim& symbol) { return declared.contains(symbol.symbol()->name); };

  std::vector<Precondition> preconditions = graph.preconditions;
  std::unordered_set<const Node*> moved;
  for (const auto& node : graph.body.nodes) {
    const Check* check = node->As<Check>();
    if (check == nullptr || !std::ranges::all_of(SymbolsOf(*check), is_declared)) continue;
    // A precondition may not assume the body's ranges, which it is there to establish.
    preconditions.push_back({Substituted(*check, declared), node->origin});
    moved.insert(node.get());
  }

  SymbolMap assumed = declared;
  for (const auto& parameter : graph.body.parameters) AddSymbols(parameter->shape(), assumed);
  Knowledge knowledge(assumed);
  knowledge.LearnFrom(preconditions);

  // What follows a check that always fails, as in an arm that is never taken, may be ill-typed
  // under the new knowledge. Such a body is left without it.
  bool stays_typed = true;
  ForEachNode(graph.body, [&](const Node& node) {
    const Check* check = node.As<Check>();
    if (check != nullptr && AlwaysFails(Substituted(*check, knowledge.values())))
      stays_typed = false;
  });

  auto drop_moved = [&](Builder&, const Node& node, const Values&) {
    return moved.contains(&node) ? std::optional(Values()) : std::nullopt;
  };
  Graph result = Rewrite(graph, drop_moved, stays_typed ? By(knowledge.values()) : Substitution());
  result.preconditions = std::move(preconditions);
  return result;
}

}  // namespace sylvite
