#pragma once

#include <stdint.h>

namespace sylvite {

// The bytes of one string.
struct TextRow {
  const uint8_t* bytes;
  int64_t length;

  static TextRow Of(const void* text, int64_t row, int64_t width) {
    TextRow string = {static_cast<const uint8_t*>(text) + row * width, 0};
    while (string.length < width && string.bytes[string.length] != 0) ++string.length;
    return string;
  }

  // Zero beyond either end.
  uint8_t operator[](int64_t at) const { return at >= 0 && at < length ? bytes[at] : 0; }
  TextRow Part(int64_t begin, int64_t end) const { return {bytes + begin, end - begin}; }
};

// Writes one string, and fills up its row at the end. What does not fit is dropped.
class TextWriter {
 public:
  TextWriter(void* text, int64_t row, int64_t width)
      : next_(static_cast<uint8_t*>(text) + row * width), end_(next_ + width) {}
  TextWriter(const TextWriter&) = delete;
  ~TextWriter() {
    if (next_ != end_) __builtin_memset(next_, 0, end_ - next_);
  }

  void Put(uint32_t byte) {
    if (next_ != end_) *next_++ = static_cast<uint8_t>(byte);
  }
  void Put(TextRow string) {
    for (int64_t i = 0; i < string.length; ++i) Put(string.bytes[i]);
  }
  void PutWord(const char* word) {
    while (*word != 0) Put(*word++);
  }

 private:
  uint8_t* next_;
  uint8_t* end_;
};

inline bool IsAsciiSpace(uint8_t byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }

// The first position in 0..count-1 that `is_below` refuses, or else `count`.
template <typename IsBelow>
int64_t Bisect(int64_t count, IsBelow is_below) {
  int64_t low = 0;
  while (low < count) {
    const int64_t middle = low + (count - low) / 2;
    if (is_below(middle)) {
      low = middle + 1;
    } else {
      count = middle;
    }
  }
  return low;
}

}  // namespace sylvite
