#include "ir/text/scanner.h"

#include <algorithm>

#include "support/error.h"
#include "support/quote.h"

namespace sylvite {

char Scanner::Peek() {
  while (position_ < text_.size()) {
    char c = text_[position_];
    if (c == '#') {
      position_ = std::min(text_.find('\n', position_), text_.size());
    } else if (c == ' ' || c == '\t' || c == '\r' || c == '\n') {
      ++position_;
    } else {
      return c;
    }
  }
  return 0;
}

bool Scanner::Accept(std::string_view token) {
  Peek();
  std::string_view rest = text_.substr(position_);
  if (!rest.starts_with(token)) return false;
  if (IsIdentifierCharacter(token.back()) && rest.size() > token.size() &&
      IsIdentifierCharacter(rest[token.size()])) {
    return false;
  }
  position_ += token.size();
  return true;
}

void Scanner::Expect(std::string_view token) {
  if (!Accept(token)) FailExpecting(Quote(token));
}

std::string Scanner::Word() {
  if (!IsIdentifierCharacter(Peek())) FailExpecting("a name");
  size_t start = position_;
  while (position_ < text_.size() && IsIdentifierCharacter(text_[position_])) ++position_;
  return std::string(text_.substr(start, position_ - start));
}

std::string Scanner::String() {
  Expect("\"");
  auto next = [&] {
    if (position_ == text_.size() || text_[position_] == '\n') Fail("a string does not end");
    return text_[position_++];
  };
  std::string string;
  for (char c = next(); c != '"'; c = next()) {
    if (c == '\\') {
      c = next();
      if (c == 'x') {
        c = HexByte(std::string{next(), next()});
      } else if (c != '"' && c != '\\') {
        Fail("unknown escape in a string");
      }
    }
    string += c;
  }
  return string;
}

char Scanner::HexByte(std::string_view digits) const {
  unsigned char byte = 0;
  const char* end = digits.data() + digits.size();
  if (std::from_chars(digits.data(), end, byte, 16).ptr != end) {
    Fail(Quote(digits) + " is not hexadecimal");
  }
  return static_cast<char>(byte);
}

void Scanner::Fail(const std::string& message) const {
  throw UserError("line {}: {}", std::ranges::count(text_.substr(0, position_), '\n') + 1, message);
}

void Scanner::FailExpecting(const std::string& wanted) {
  bool at_end = AtEnd();
  std::string_view found = text_.substr(position_, 20);
  Fail("expected " + wanted + ", found " +
       (at_end ? "the end" : Quote(found.substr(0, found.find('\n')))));
}

}  // namespace sylvite
