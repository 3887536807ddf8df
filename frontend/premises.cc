#include "frontend/premises.h"

#include "ir/fold.h"

namespace sylvite {

std::optional<Dim> TruthOf(const Value* condition) {
  const std::optional<std::vector<Dim>> elements = KnownElements(condition);
  return elements ? std::optional(elements->front()) : std::nullopt;
}

std::optional<bool> Decide(const Value* condition, const Premises& premises) {
  const std::optional<Dim> truth = TruthOf(condition);
  if (truth && truth->constant()) return *truth != 0;
  for (const auto& [premise, value] : premises) {
    if (premise == condition) return value;
    const std::optional<Dim> known = TruthOf(premise);
    if (!truth || !known) continue;
    const Dim one = value ? *known : 1 - *known;
    if (ProvablyAtMost(one, *truth)) return true;
    if (ProvablyAtMost(*truth, 1 - one)) return false;
  }
  return std::nullopt;
}

const Value* Selects(Builder& b, const Value* selector, int64_t value) {
  return b.Apply(Fn::kEq, {selector, b.DimScalar(value)});
}

Ints PossibleValues(Builder& b, const Value* selector, const Ints& candidates,
                    const Premises& premises) {
  Ints possible;
  for (const int64_t value : candidates) {
    const std::optional<bool> holds = Decide(Selects(b, selector, value), premises);
    if (holds == true) return {value};
    if (!holds) possible.push_back(value);
  }
  return possible.empty() ? Ints{candidates.back()} : possible;
}

}  // namespace sylvite
