#pragma once

#include <cstdint>
#include <string_view>

#include "schedule/nest.h"
#include "schedule/settings.h"
#include "targets/isa.h"

namespace sylvite {

// With more, a kernel would take over a few seconds to compile.
inline constexpr int kMostVectors = 32;
inline constexpr int kMostUnrolled = 512;
inline constexpr int kMostPerBlock = 1 << 16;

// What a schedule that a user or the tuner gives must keep to. Each check throws UserError.
struct Limits {
  static void Require(bool holds, std::string_view message);
  static void Within(std::string_view name, int value, int least, int64_t most);

  void CheckVectors(std::string_view name, Vectors vectors) const;
  // A register tile whose loop is unrolled over so many terms.
  void CheckTile(Vectors columns, int rows, int64_t terms) const;
  void CheckOnStack(int64_t elements) const;
  int MostLanes() const;

  const Nest& nest;
  const Isa& isa;
};

}  // namespace sylvite
