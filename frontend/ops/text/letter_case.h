#pragma once

#include <map>

namespace sylvite {

// Unicode's one-to-one case mappings: each code point that changes, and what it becomes.
using CharacterMap = std::map<char32_t, char32_t>;
const CharacterMap& ToLowerCase();
const CharacterMap& ToUpperCase();

inline char32_t Mapped(const CharacterMap& map, char32_t code) {
  const auto found = map.find(code);
  return found == map.end() ? code : found->second;
}

}  // namespace sylvite
