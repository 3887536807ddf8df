#pragma once

// Gives offsets to pieces of memory, so that no two that are live at once overlap.

#include <cstdint>
#include <utility>
#include <vector>

#include "ir/dim.h"

namespace sylvite {

// Of every offset into the weights and the workspace.
inline constexpr int64_t kMemoryAlignment = 64;

// A set of times.
class LiveRange {
 public:
  void Add(int first, int last);  // Both are included.
  void Add(const LiveRange& other);
  bool Overlaps(const LiveRange& other) const;
  std::pair<int, int> ends() const;  // Its first time and its last.

 private:
  std::vector<std::pair<int, int>> spans_;  // Disjoint.
};

// A maximum of sizes, without those that another provably covers.
class Largest {
 public:
  bool Holds(const Dim& size) const;
  bool Covers(const Dim& size) const;
  void Add(const Dim& size);
  Dim value() const;

 private:
  std::vector<Dim> sizes_;
};

struct Piece {
  Dim bytes;
  LiveRange live;
  Dim offset;
  // It may overlap this one, which dies as it is made, if it starts at least `lead` bytes lower.
  const Piece* follows = nullptr;
  int64_t lead = 0;
};

// Sets each offset, with the pieces of static size lowest. Returns the bytes that all take.
Dim Pack(const std::vector<Piece*>& pieces);

// Gives offsets below `bytes` to as many of the static pieces as fit, largest first. Returns those.
std::vector<Piece*> PackInto(int64_t bytes, const std::vector<Piece*>& pieces);

}  // namespace sylvite
