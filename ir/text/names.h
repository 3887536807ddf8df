#pragma once

// How the text form spells enumerators. Each list is in the order of its enum.

#include <array>
#include <string_view>

#include "ir/graph.h"
#include "ir/ops.h"

namespace sylvite {

constexpr auto NamesOf(Fn) {
  return std::to_array<std::string_view>({"add", "sub", "mul", "div", "min", "max", "and", "or",
                                          "xor", "shl", "shr", "eq", "lt", "le", "sqrt", "fma",
                                          "mul_high", "select"});
}
static_assert(NamesOf(Fn{}).size() == static_cast<size_t>(Fn::kSelect) + 1);

constexpr auto NamesOf(Failure) {
  return std::to_array<std::string_view>({"bad_argument", "bad_index", "over_bound", "overflow"});
}

constexpr auto NamesOf(Check::Relation) {
  return std::to_array<std::string_view>({"equal", "at_most"});
}

constexpr auto NamesOf(Port::Role) {
  return std::to_array<std::string_view>(
      {"tensor", "present", "elements", "layout", "text", "frame", "pixels", "chroma"});
}

constexpr auto NamesOf(bool) { return std::to_array<std::string_view>({"false", "true"}); }

inline auto NamesOf(DType) {
  std::array<std::string_view, static_cast<size_t>(DType::kString) + 1> names;
  for (size_t i = 0; i < names.size(); ++i) names[i] = ToString(static_cast<DType>(i));
  return names;
}

template <typename T>
concept Named = std::is_enum_v<T> || std::is_same_v<T, bool>;

}  // namespace sylvite
