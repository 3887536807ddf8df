#pragma once

#include <charconv>
#include <string>
#include <string_view>

namespace sylvite {

// Reads the tokens of the text form. Spaces, line breaks and comments only separate them.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text) {}

  // The first character of the next token, or 0 at the end.
  char Peek();
  bool AtEnd() { return Peek() == 0 && position_ == text_.size(); }

  // `token` is punctuation or a whole word.
  bool Accept(std::string_view token);
  void Expect(std::string_view token);

  // Letters, digits and underscores.
  std::string Word();
  std::string String();

  template <typename T>
  T Number() {
    Peek();
    T value{};
    auto [end, error] =
        std::from_chars(text_.data() + position_, text_.data() + text_.size(), value);
    if (error != std::errc()) FailExpecting("a number in range");
    position_ = end - text_.data();
    return value;
  }

  // The byte that two hexadecimal digits spell.
  char HexByte(std::string_view digits) const;

  // Each throws UserError with the line that the scanner has reached.
  [[noreturn]] void Fail(const std::string& message) const;
  [[noreturn]] void FailExpecting(const std::string& wanted);

 private:
  std::string_view text_;
  size_t position_ = 0;
};

}  // namespace sylvite
