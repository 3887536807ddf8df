#pragma once

// Regular expressions in RE2's syntax, as trees.

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

namespace sylvite {

// Ranges of code points with both ends included, in order and apart.
using CharacterSet = std::vector<std::pair<char32_t, char32_t>>;

struct Regex {
  enum Kind : uint8_t {
    kSequence,
    kChoice,
    kRepeat,
    kCharacter,
    kAnyByte,
    // These match a place between bytes.
    kTextStart,
    kTextEnd,
    kLineStart,
    kLineEnd,
    kWordEdge,
    kNoWordEdge,
  };
  static constexpr int kUnbounded = -1;

  Kind kind = kSequence;
  std::vector<Regex> parts;
  CharacterSet characters;
  int least = 0, most = 0;  // Of a repeat.
};

// Throws UserError.
Regex ParseRegex(std::string_view pattern);

}  // namespace sylvite
