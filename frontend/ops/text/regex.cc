#include "frontend/ops/text/regex.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <optional>

#include "frontend/faults.h"
#include "frontend/ops/text/letter_case.h"
#include "support/error.h"
#include "support/quote.h"

namespace sylvite {
namespace {

constexpr char32_t kLastCharacter = 0x10ffff;
constexpr int kMostRepeats = 1000;
constexpr int kDeepest = 250;

CharacterSet Normalized(CharacterSet ranges) {
  std::ranges::sort(ranges);
  CharacterSet set;
  for (const auto& [first, last] : ranges) {
    if (set.empty() || first > set.back().second + 1) set.emplace_back(first, last);
    set.back().second = std::max(set.back().second, last);
  }
  return set;
}

CharacterSet Complement(const CharacterSet& set) {
  CharacterSet others;
  char32_t next = 0;
  for (const auto& [first, last] : set) {
    if (first > next) others.emplace_back(next, first - 1);
    next = last + 1;
  }
  if (next <= kLastCharacter) others.emplace_back(next, kLastCharacter);
  return others;
}

CharacterSet InAnyCase(const CharacterSet& set) {
  static const std::map<char32_t, std::vector<char32_t>> families = [] {
    std::map<char32_t, std::vector<char32_t>> found;
    for (const CharacterMap* map : {&ToLowerCase(), &ToUpperCase()}) {
      for (const auto& [code, other] : *map) {
        if (code == U'İ' || code == U'ı') continue;  // Folding keeps these apart from i.
        auto& family = found[Mapped(ToLowerCase(), Mapped(ToUpperCase(), code))];
        family.insert(family.end(), {code, other});
      }
    }
    return found;
  }();
  auto is_in_set = [&](char32_t code) {
    const auto range = std::ranges::lower_bound(set, code, {}, &CharacterSet::value_type::second);
    return range != set.end() && range->first <= code;
  };
  CharacterSet wider = set;
  for (const auto& [folded, family] : families) {
    if (std::ranges::none_of(family, is_in_set)) continue;
    for (char32_t code : family) wider.emplace_back(code, code);
  }
  return Normalized(wider);
}

// The classes such as \d and [:digit:].
std::optional<CharacterSet> NamedClass(std::string_view name) {
  static const std::map<std::string_view, std::string_view> ends = {
      {"d", "09"},          {"s", "\t\n\f\r  "}, {"w", "09AZ__az"},     {"alnum", "09AZaz"},
      {"alpha", "AZaz"},    {"ascii", "\1\177"}, {"blank", "\t\t  "},   {"cntrl", "\1\37\177\177"},
      {"digit", "09"},      {"graph", "!~"},     {"lower", "az"},       {"print", " ~"},
      {"space", "\t\r  "},  {"upper", "AZ"},     {"punct", "!/:@[`{~"}, {"word", "09AZ__az"},
      {"xdigit", "09AFaf"},
  };
  const auto found = ends.find(name);
  if (found == ends.end()) return std::nullopt;
  CharacterSet set;
  for (size_t i = 0; i < found->second.size(); i += 2) {
    set.emplace_back(found->second[i], found->second[i + 1]);
  }
  return set;
}

class Parser {
 public:
  explicit Parser(std::string_view pattern) : rest_(pattern) {}

  Regex ParseAll() {
    Regex regex = ParseChoice(0);
    if (!rest_.empty()) throw UserError("a ) closes no group");
    return regex;
  }

 private:
  struct Flags {
    bool ignores_case = false;
    bool has_lines = false;
    bool dot_takes_newline = false;
  };

  bool Accept(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  char32_t ReadCharacter() {
    if (rest_.empty()) throw UserError("it ends too early");
    const auto lead = static_cast<uint8_t>(rest_[0]);
    const size_t more = lead < 0x80 ? 0 : lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3;
    bool is_sound = more < rest_.size() && (lead < 0x80 || (lead >= 0xc2 && lead <= 0xf4));
    char32_t code = more == 0 ? lead : lead & (0x3f >> more);
    for (size_t i = 1; is_sound && i <= more; ++i) {
      is_sound = (rest_[i] & 0xc0) == 0x80;
      code = code << 6 | (rest_[i] & 0x3f);
    }
    if (!is_sound || code > kLastCharacter) throw UserError("it is not UTF-8");
    rest_.remove_prefix(more + 1);
    return code;
  }

  std::optional<uint32_t> ReadNumber(int base, size_t least_digits, size_t most_digits) {
    const std::string_view digits = rest_.substr(0, most_digits);
    uint32_t number = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number, base);
    const size_t count = end - digits.begin();
    if (error != std::errc() || count < least_digits) return std::nullopt;
    rest_.remove_prefix(count);
    return number;
  }

  // A character, or an escape that stands for one.
  char32_t ReadLiteral() {
    if (!Accept("\\")) return ReadCharacter();
    // \1 to \7 alone would be back-references.
    if (const auto octal = ReadNumber(8, rest_.starts_with('0') ? 1 : 2, 3)) return *octal;
    if (Accept("x")) {
      const bool has_braces = Accept("{");
      const auto code = has_braces ? ReadNumber(16, 1, 8) : ReadNumber(16, 2, 2);
      if (code && *code <= kLastCharacter && (!has_braces || Accept("}"))) return *code;
      throw UserError("\\x is not followed by a character's number");
    }
    const char32_t code = ReadCharacter();
    if (code >= 0x80) throw UserError("only an ASCII character can follow \\");
    const char letter = static_cast<char>(code);
    if (const size_t index = std::string_view("afnrtv").find(letter); index != std::string::npos) {
      return "\a\f\n\r\t\v"[index];
    }
    if (letter == 'p' || letter == 'P') {
      throw Unsupported("Unicode classes such as \\pL are not supported; list the ranges");
    }
    if (letter != '_' && IsIdentifierCharacter(letter)) throw UserError("RE2 has no \\{}", letter);
    return code;
  }

  CharacterSet Finish(const CharacterSet& ranges, bool is_negated) const {
    CharacterSet set = Normalized(ranges);
    if (flags_.ignores_case) set = InAnyCase(set);
    return is_negated ? Complement(set) : set;
  }

  Regex Literal(char32_t code) const {
    return {.kind = Regex::kCharacter, .characters = Finish({{code, code}}, false)};
  }

  std::optional<CharacterSet> ReadPerlClass() {
    for (const std::string_view letters : {"dD", "sS", "wW"}) {
      for (const char letter : letters) {
        if (Accept(std::string{'\\', letter})) {
          return Finish(*NamedClass(letters.substr(0, 1)), letter == letters[1]);
        }
      }
    }
    return std::nullopt;
  }

  std::optional<CharacterSet> ReadPosixClass() {
    const size_t end = rest_.find(":]", 2);
    if (!rest_.starts_with("[:") || end == std::string_view::npos) return std::nullopt;
    const bool is_negated = rest_[2] == '^';
    const std::string_view name = rest_.substr(0, end).substr(is_negated ? 3 : 2);
    const std::optional<CharacterSet> set = NamedClass(name);
    if (!set || name.size() == 1) throw UserError("there is no class {}", Quote(name));
    rest_.remove_prefix(end + 2);
    return Finish(*set, is_negated);
  }

  CharacterSet ParseBrackets() {
    const bool is_negated = Accept("^");
    CharacterSet ranges;
    do {
      if (rest_.empty()) throw UserError("a [ is not closed");
      std::optional<CharacterSet> named = ReadPerlClass();
      if (!named) named = ReadPosixClass();
      if (named) {
        ranges.insert(ranges.end(), named->begin(), named->end());
        continue;
      }
      const char32_t first = ReadLiteral();
      const char32_t last = !rest_.starts_with("-]") && Accept("-") ? ReadLiteral() : first;
      if (last < first) throw UserError("a range of characters runs backwards");
      ranges.emplace_back(first, last);
    } while (!Accept("]"));
    return Finish(ranges, is_negated);
  }

  // What follows "(?". Says whether a group does, or the flags are for the rest of this one.
  bool ReadGroupOptions() {
    const bool looks_behind = rest_.starts_with("<=") || rest_.starts_with("<!");
    if (!looks_behind && (Accept("P<") || Accept("<"))) {
      if (rest_.starts_with('>')) throw UserError("a group's name is empty");
      while (!Accept(">")) ReadCharacter();
      return true;
    }
    for (bool value = true;;) {
      if (Accept(":")) return true;
      if (Accept(")")) return false;
      if (Accept("i")) {
        flags_.ignores_case = value;
      } else if (Accept("m")) {
        flags_.has_lines = value;
      } else if (Accept("s")) {
        flags_.dot_takes_newline = value;
      } else if (value && Accept("-")) {
        value = false;
      } else if (!Accept("U")) {  // Greed does not change what can match.
        throw UserError("RE2 has no group that starts (?{}", Escape(rest_.substr(0, 1)));
      }
    }
  }

  std::optional<Regex> ParseGroup(int depth) {
    const Flags outer = flags_;
    if (Accept("?") && !ReadGroupOptions()) return std::nullopt;
    if (depth == kDeepest) throw UserError("its groups are more than {} deep", kDeepest);
    Regex group = ParseChoice(depth + 1);
    if (!Accept(")")) throw UserError("a ( is not closed");
    flags_ = outer;
    return group;
  }

  Regex ParseAtom() {
    if (Accept("^")) return {flags_.has_lines ? Regex::kLineStart : Regex::kTextStart};
    if (Accept("$")) return {flags_.has_lines ? Regex::kLineEnd : Regex::kTextEnd};
    if (Accept("\\A")) return {Regex::kTextStart};
    if (Accept("\\z")) return {Regex::kTextEnd};
    if (Accept("\\b")) return {Regex::kWordEdge};
    if (Accept("\\B")) return {Regex::kNoWordEdge};
    if (Accept("\\C")) return {Regex::kAnyByte};
    std::optional<CharacterSet> set;
    if (Accept(".")) {
      set = Complement(flags_.dot_takes_newline ? CharacterSet() : CharacterSet{{U'\n', U'\n'}});
    } else {
      set = Accept("[") ? ParseBrackets() : ReadPerlClass();
    }
    return set ? Regex{.kind = Regex::kCharacter, .characters = *set} : Literal(ReadLiteral());
  }

  // A repeat with no operand yet. Braces that hold no counts are plain characters.
  std::optional<Regex> ReadRepeat() {
    auto repeat = [](int least, int most) { return Regex{Regex::kRepeat, {}, {}, least, most}; };
    if (Accept("*")) return repeat(0, Regex::kUnbounded);
    if (Accept("+")) return repeat(1, Regex::kUnbounded);
    if (Accept("?")) return repeat(0, 1);
    const std::string_view before = rest_;
    const auto least = Accept("{") ? ReadNumber(10, 1, 9) : std::nullopt;
    const auto most = least && Accept(",") ? ReadNumber(10, 1, 9) : least;
    if (!least || !Accept("}")) {
      rest_ = before;
      return std::nullopt;
    }
    if (most.value_or(*least) > kMostRepeats || most.value_or(*least) < *least) {
      throw UserError("the counts of a repeat must be in order, and at most {}", kMostRepeats);
    }
    return repeat(static_cast<int>(*least), most ? static_cast<int>(*most) : Regex::kUnbounded);
  }

  Regex ParseSequence(int depth) {
    std::vector<Regex> parts;
    while (!rest_.empty() && rest_[0] != '|' && rest_[0] != ')') {
      if (std::optional<Regex> repeat = ReadRepeat()) {
        if (parts.empty() || parts.back().kind == Regex::kRepeat) {
          throw UserError("a repeat follows nothing, or another repeat");
        }
        Accept("?");
        repeat->parts.push_back(std::move(parts.back()));
        parts.back() = *std::move(repeat);
      } else if (Accept("\\Q")) {
        while (!rest_.empty() && !Accept("\\E")) parts.push_back(Literal(ReadCharacter()));
      } else if (!Accept("(")) {
        parts.push_back(ParseAtom());
      } else if (std::optional<Regex> group = ParseGroup(depth)) {
        parts.push_back(*std::move(group));
      }
    }
    return {Regex::kSequence, std::move(parts)};
  }

  Regex ParseChoice(int depth) {
    Regex choice = {Regex::kChoice};
    do {
      choice.parts.push_back(ParseSequence(depth));
    } while (Accept("|"));
    return choice;
  }

  std::string_view rest_;
  Flags flags_;
};

}  // namespace

Regex ParseRegex(std::string_view pattern) { return Parser(pattern).ParseAll(); }

}  // namespace sylvite
