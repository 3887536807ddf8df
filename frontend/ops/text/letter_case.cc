#include "frontend/ops/text/letter_case.h"

#include <locale>
#include <stdexcept>

#include "support/error.h"

namespace sylvite {
namespace {

CharacterMap ReadMap(bool to_upper) {
  constexpr wchar_t kEndOfCasedPlanes = 0x20000;
  std::locale locale;
  try {
    locale = std::locale("C.UTF-8");
  } catch (const std::runtime_error&) {
    throw UserError(
        "the rules of letter case come from the locale C.UTF-8, which is not installed");
  }
  const auto& letters = std::use_facet<std::ctype<wchar_t>>(locale);
  CharacterMap map;
  for (wchar_t code = 1; code < kEndOfCasedPlanes; ++code) {
    const wchar_t other = to_upper ? letters.toupper(code) : letters.tolower(code);
    if (other != code) map[code] = other;
  }
  return map;
}

}  // namespace

const CharacterMap& ToLowerCase() {
  static const CharacterMap map = ReadMap(/*to_upper=*/false);
  return map;
}

const CharacterMap& ToUpperCase() {
  static const CharacterMap map = ReadMap(/*to_upper=*/true);
  return map;
}

}  // namespace sylvite
