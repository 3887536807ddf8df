#include "targets/library/c_names.h"

#include <algorithm>
#include <format>
#include <set>

#include "llvm/ADT/StringExtras.h"

namespace sylvite {
namespace {

// Long names are cut, so that they fit in a file name.
constexpr size_t kMaxLength = 200;

// Each word has a space on either side.
constexpr std::string_view kReserved =
    // Keywords of C23, C++26 and their GNU dialects.
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char16_t char32_t"
    " char8_t class co_await co_return co_yield compl concept const const_cast consteval constexpr"
    " constinit continue contract_assert decltype default delete do double dynamic_cast else enum"
    " explicit export extern false float for friend goto if inline int long mutable namespace new"
    " noexcept not not_eq nullptr operator or or_eq private protected public register"
    " reinterpret_cast requires restrict return short signed sizeof static static_assert"
    " static_cast struct switch template this thread_local throw true try typedef typeid typename"
    " typeof typeof_unqual union unsigned using virtual void volatile wchar_t while xor xor_eq"
    // Types that the structs use.
    " int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t"
    " sylvite_tensor sylvite_layout"
    // Macros of compilers and common headers that do not look like macros.
    " B0 I L_ctermid L_tmpnam P_tmpdir complex errno h_addr h_errno i386 imaginary linux"
    " math_errhandling noreturn sa_handler sa_sigaction sched_priority st_atime st_ctime st_mtime"
    " stderr stdin stdout unix ";

// The runs of letters and digits, joined by underscores, and starting with a letter.
std::string Words(std::string_view name) {
  std::string words;
  bool gap = false;
  for (const char c : name) {
    if (words.size() >= kMaxLength) break;
    if (llvm::isAlnum(c)) {
      if (gap && !words.empty()) words += '_';
      words += c;
    }
    gap = !llvm::isAlnum(c);
  }
  if (words.empty()) return "x";
  return llvm::isDigit(words.front()) ? "x" + words : words;
}

bool IsReserved(const std::string& word) {
  const bool like_macro = (word.size() > 2 && std::ranges::none_of(word, llvm::isLower)) ||
                          word.starts_with("PRI") || word.starts_with("SCN") ||
                          word.starts_with("M_") || word.starts_with("SYLVITE_");
  return like_macro || kReserved.find(" " + word + " ") != std::string_view::npos;
}

std::string Escaped(const std::string& word) { return IsReserved(word) ? word + "_" : word; }

}  // namespace

std::vector<std::string> CIdentifiers(const std::vector<std::string>& names) {
  std::vector<std::string> identifiers(names.size());
  std::set<std::string> taken;
  // A name that is fine as it stands is never displaced by one that had to change.
  for (size_t i = 0; i < names.size(); ++i) {
    if (Escaped(Words(names[i])) == names[i] && taken.insert(names[i]).second) {
      identifiers[i] = names[i];
    }
  }
  for (size_t i = 0; i < names.size(); ++i) {
    const std::string words = Words(names[i]);
    for (int copy = 1; identifiers[i].empty(); ++copy) {
      const std::string candidate = Escaped(copy == 1 ? words : std::format("{}_{}", words, copy));
      if (taken.insert(candidate).second) identifiers[i] = candidate;
    }
  }
  return identifiers;
}

std::string ModelIdentifier(std::string_view name) {
  const std::string words = Words(name);
  // NAME.h must not hide a header that it includes.
  const std::string lower = llvm::StringRef(words).lower();
  const bool hides =
      lower == "sylvite" || lower == "stddef" || lower == "stdint" || lower == "features";
  return hides ? "x" + words : words;
}

std::string CommentText(std::string_view text) {
  std::string safe;
  for (const char c : text) {
    // A question mark could begin a trigraph.
    const bool plain = llvm::isPrint(c) && c != '*' && c != '\\' && c != '?';
    safe += plain ? std::string(1, c) : std::format("\\x{:02x}", static_cast<unsigned char>(c));
  }
  return safe;
}

std::string StringLiteral(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    const bool plain = llvm::isPrint(c) && c != '"' && c != '\\' && c != '?';
    literal += plain ? std::string(1, c) : std::format("\\{:03o}", static_cast<unsigned char>(c));
  }
  return literal + '"';
}

}  // namespace sylvite
