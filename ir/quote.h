#pragma once

#include <algorithm>
#include <format>
#include <string>
#include <string_view>

namespace sylvite {

inline bool IsDigit(char c) { return c >= '0' && c <= '9'; }

inline bool IsIdentifierCharacter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || IsDigit(c) || c == '_';
}

// A string as the text form spells it. It stays on one line, whatever `text` holds.
inline std::string Quote(std::string_view text) {
  std::string quoted = "\"";
  for (char c : text) {
    if (static_cast<unsigned char>(c) < ' ' || c == '\x7f') {
      quoted += std::format("\\x{:02x}", static_cast<int>(c));
    } else {
      if (c == '"' || c == '\\') quoted += '\\';
      quoted += c;
    }
  }
  return quoted + '"';
}

inline std::string QuoteUnlessIdentifier(const std::string& name) {
  bool plain =
      !name.empty() && !IsDigit(name[0]) && std::ranges::all_of(name, IsIdentifierCharacter);
  return plain ? name : Quote(name);
}

}  // namespace sylvite
