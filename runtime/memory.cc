#include "runtime/memory.h"

#include <stdint.h>

#include "runtime/arch/arch.h"

namespace {

using sylvite::arch::Word;

bool IsAligned(const char* address) {
  return reinterpret_cast<uintptr_t>(address) % alignof(Word) == 0;
}

void CopyWord(char* to, const char* from) {
  *reinterpret_cast<Word*>(to) = *reinterpret_cast<const Word*>(from);
}

}  // namespace

// Goes upwards, and reads each word before writing it, so `to` may overlap `from` from below.
__attribute__((no_builtin, noinline)) void* SylviteCopy(void* to, const void* from, size_t bytes) {
  char* target = static_cast<char*>(to);
  const char* source = static_cast<const char*>(from);
  size_t i = 0;
  for (; i < bytes && !IsAligned(target + i); ++i) target[i] = source[i];
  if (IsAligned(source + i)) {
#pragma clang loop unroll_count(4)
    for (; bytes - i >= sizeof(Word); i += sizeof(Word)) CopyWord(target + i, source + i);
  }
#pragma clang loop vectorize(disable) unroll(disable)
  for (; i < bytes; ++i) target[i] = source[i];
  return to;
}

__attribute__((no_builtin)) void* SylviteMove(void* to, const void* from, size_t bytes) {
  const uintptr_t distance = reinterpret_cast<uintptr_t>(to) - reinterpret_cast<uintptr_t>(from);
  if (distance >= bytes) return SylviteCopy(to, from, bytes);

  char* target = static_cast<char*>(to);
  const char* source = static_cast<const char*>(from);
  size_t i = bytes;
  for (; i > 0 && !IsAligned(target + i); --i) target[i - 1] = source[i - 1];
  if (IsAligned(source + i)) {
    for (; i >= sizeof(Word); i -= sizeof(Word)) {
      CopyWord(target + i - sizeof(Word), source + i - sizeof(Word));
    }
  }
#pragma clang loop vectorize(disable) unroll(disable)
  for (; i > 0; --i) target[i - 1] = source[i - 1];
  return to;
}

__attribute__((no_builtin)) void* SylviteFill(void* to, int value, size_t bytes) {
  char* target = static_cast<char*>(to);
  const auto byte = static_cast<uint8_t>(value);
  const Word word = sylvite::arch::Repeat(byte);
  size_t i = 0;
  for (; i < bytes && !IsAligned(target + i); ++i) target[i] = static_cast<char>(byte);
#pragma clang loop unroll_count(4)
  for (; bytes - i >= sizeof(Word); i += sizeof(Word)) *reinterpret_cast<Word*>(target + i) = word;
#pragma clang loop vectorize(disable) unroll(disable)
  for (; i < bytes; ++i) target[i] = static_cast<char>(byte);
  return to;
}
