#pragma once

// What the families share that multiply matrices: a tile of sums that stays in registers.

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "schedule/families/interface.h"
#include "schedule/families/panel.h"

namespace sylvite {

// Each row of a register tile may need an address register.
inline constexpr int kMostTileRows = 8;

struct RegisterTile {
  Vectors columns;
  int rows = 1;
  int sum_unroll = 1;
  // Whether the next panel is fetched while this one is used.
  bool prefetch = false;
};

// The shapes of tile that a family can use, and how it would use them.
struct TileSearch {
  int most_rows, most_vectors;
  std::function<double(int height)> tiles_of_rows;  // How many tiles of that height cover the rows.
  bool has_terms_in_line;  // Whether neighbouring terms of the left operand lie side by side.
  // If not 0, calls may well have only so many rows.
  int few_rows = 0;
};

// Axis 0 of its nest is the columns, along which only the right operand moves.
struct TiledProduct {
  // Adds an axis to `sums`, outside the others, with the strides of the two operands.
  void AddSum(const NestBuilder& builder, const Dim& extent, const Dim& left, const Dim& right);
  // Decides whether to pack the right operand, whose `weights` are null unless it is constant.
  void Feed(const Nest& nest, const Tensor* weights, const Isa& isa);

  // For f16, cuts `sums` where a stretch ends. See ir/half_sums.h.
  void CutIntoStretches(const Node& node);
  // How many products are added up for each result.
  Dim SumLength() const;
  // Whether the right operand is a matrix whose columns lie side by side.
  bool HasPlainRows(const Nest& nest) const;

  // Whether its terms lie side by side instead, so that a copy can transpose them in registers.
  bool CanTransposePanel(const Sizing& sizing) const;
  // The tile that fits the registers and covers the result in the fewest issue slots, and how many
  // slots that is for each term.
  std::pair<RegisterTile, double> BestTile(const Sizing& sizing, const TileSearch& search) const;
  // The tile's settings, and then `others`.
  std::vector<Setting> TileFields(const std::vector<Setting>& others);
  void CheckTile(const Limits& limits) const;

  const Value* result;
  int lhs, rhs;            // Accesses.
  std::vector<Axis> sums;  // Innermost first. Packing for several terms makes those the first.
  int stretch_axes = 0;    // If its sum has several stretches, how many of `sums` make one.
  std::optional<std::string> chosen_dot;  // As the product's node names it.
  Dim in_lanes;                           // Likewise. 0 if the node does not have it.
  const Tensor* more_weights = nullptr;   // A matrix to pack after the weights, in the same panels.
  bool needs_own_panels = false;  // If so, it cannot read panels of another width than its tile.

  const Dot* dot = nullptr;
  int64_t spare_terms =
      0;  // They end the innermost sum, to fill an instruction. Their weights are 0.
  Panel panel;
  RegisterTile tile;
};

}  // namespace sylvite
