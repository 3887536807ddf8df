#include "runtime/routines.h"

void SylviteFindTrue(void* const* buffers, const int64_t* arguments) {
  const auto* mask = static_cast<const uint8_t*>(buffers[0]);
  auto* positions = static_cast<int64_t*>(buffers[1]);
  const int64_t length = arguments[0];
  int64_t count = 0;
  // A word with nothing in it is skipped. Within any other, a branch would often be mispredicted.
  auto take = [&](int64_t i) {
    positions[count] = i;
    count += mask[i] != 0 ? 1 : 0;
  };
  int64_t i = 0;
  for (uint64_t word = 0; i + 8 <= length; i += 8) {
    __builtin_memcpy(&word, mask + i, sizeof word);
    if (word == 0) continue;
    for (int64_t j = 0; j < 8; ++j) take(i + j);
  }
  for (; i < length; ++i) take(i);
  *static_cast<int64_t*>(buffers[2]) = count;
}
