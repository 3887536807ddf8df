#include "runtime/memory.h"

#include <array>
#include <cstring>
#include <numeric>

#include "gtest/gtest.h"

namespace {

using Bytes = std::array<unsigned char, 256>;

Bytes Counting() {
  Bytes bytes;
  std::iota(bytes.begin(), bytes.end(), 0);
  return bytes;
}

// Offsets cover every alignment, and sizes lie either side of a word and of four.
void ForEachCase(auto check) {
  for (size_t to = 0; to < 36; ++to) {
    for (size_t from = 0; from < 36; ++from) {
      for (size_t size : {0, 1, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 200}) {
        check(to, from, size);
      }
    }
  }
}

TEST(Memory, CopyIsMemcpy) {
  const Bytes source = Counting();
  ForEachCase([&](size_t to, size_t from, size_t size) {
    Bytes actual = {}, expected = {};
    ASSERT_EQ(SylviteCopy(&actual[to], &source[from], size), &actual[to]);
    std::memcpy(&expected[to], &source[from], size);
    ASSERT_EQ(actual, expected);
  });
}

TEST(Memory, MoveIsMemmove) {
  ForEachCase([](size_t to, size_t from, size_t size) {
    Bytes actual = Counting(), expected = actual;
    ASSERT_EQ(SylviteMove(&actual[to], &actual[from], size), &actual[to]);
    std::memmove(&expected[to], &expected[from], size);
    ASSERT_EQ(actual, expected);
  });
}

TEST(Memory, FillIsMemset) {
  ForEachCase([](size_t to, size_t from, size_t size) {
    Bytes actual = Counting(), expected = actual;
    const int value = static_cast<int>(from) * 37 - 300;
    ASSERT_EQ(SylviteFill(&actual[to], value, size), &actual[to]);
    std::memset(&expected[to], value, size);
    ASSERT_EQ(actual, expected);
  });
}

}  // namespace
