#pragma once

#include <algorithm>
#include <format>
#include <functional>
#include <string>
#include <string_view>

namespace sylvite {

inline bool IsDigit(char c) { return c >= '0' && c <= '9'; }

inline bool IsIdentifierCharacter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || IsDigit(c) || c == '_';
}

// Spells control characters as in \x0a, so that the text stays on one line.
inline std::string Escape(std::string_view text) {
  std::string escaped;
  for (char c : text) {
    if (static_cast<unsigned char>(c) < ' ' || c == '\x7f') {
      escaped += std::format("\\x{:02x}", static_cast<int>(c));
    } else {
      escaped += c;
    }
  }
  return escaped;
}

// A string as the text form and error messages spell it.
inline std::string Quote(std::string_view text) {
  std::string quoted = "\"";
  for (char c : text) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += c;
  }
  return Escape(quoted) + '"';
}

inline std::string QuoteUnlessIdentifier(const std::string& name) {
  bool plain =
      !name.empty() && !IsDigit(name[0]) && std::ranges::all_of(name, IsIdentifierCharacter);
  return plain ? name : Quote(name);
}

// As in `a, b`, or "none". `spell` gives each item's text.
template <typename Items, typename Spell = std::identity>
std::string CommaList(Items&& items, Spell spell = {}) {
  std::string list;
  for (const auto& item : items) (list += list.empty() ? "" : ", ") += spell(item);
  return list.empty() ? "none" : list;
}

// The same of their names, quoted.
std::string ListNames(auto&& items) {
  return CommaList(items, [](const auto& item) { return Quote(item.name); });
}

}  // namespace sylvite
