#pragma once

#include <map>
#include <optional>
#include <string>

#include "ir/graph.h"

namespace sylvite {

// Whether the inputs' shapes alone decide `dim`.
bool KnownUpfront(const Graph& graph, const Dim& dim);

// Above this, a size that may well not be reached is left to the arena.
inline constexpr int64_t kMostSpareBytes = 256 << 20;

// Bounds sizes, in terms of the inputs' shapes, at one point of a graph.
class UpperBounds {
 public:
  explicit UpperBounds(const Graph& graph, int64_t most_spare_bytes = kMostSpareBytes)
      : graph_(&graph), most_spare_bytes_(most_spare_bytes) {}

  UpperBounds ForInnerRegion() const;

  // Whether `extent` is a symbol that is not in scope yet.
  bool IsNew(const Dim& extent) const;
  // Brings a symbol into scope. It is at most `bound`, if there is one, and within its range.
  void Define(const Dim& symbol, const std::optional<Dim>& bound = std::nullopt);

  // An expression that is known up front, and never below `dim`.
  std::optional<Dim> Of(const Dim& dim) const;
  // The room to plan for the product of `factors`, which are not negative when it is used. There
  // is none if that would set aside far more than is likely to be needed.
  std::optional<Dim> RoomFor(const std::vector<Dim>& factors) const;

 private:
  std::optional<Dim> OfTerm(const Dim::Term& term) const;
  std::optional<Dim> OfAtom(const Dim::Atom& atom) const;

  const Graph* graph_;
  int64_t most_spare_bytes_;
  bool always_runs_ = true;
  std::map<std::string, std::optional<Dim>> symbols_;  // Those that the inputs do not give.
};

}  // namespace sylvite
