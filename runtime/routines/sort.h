#pragma once

#include <stdint.h>

namespace sylvite {

template <typename Key>
struct Keyed {
  Key key;
  uint32_t position;
};

template <typename Key>
void InsertionSort(Keyed<Key>* entries, int64_t count) {
  for (int64_t i = 1; i < count; ++i) {
    const Keyed<Key> entry = entries[i];
    int64_t at = i;
    for (; at > 0 && entry.key < entries[at - 1].key; --at) entries[at] = entries[at - 1];
    entries[at] = entry;
  }
}

// A stable sort in linear time, a byte at a time. `spare` is as long as `entries`, and the two
// may change places.
template <typename Key>
__attribute__((noinline)) void Sort(Keyed<Key>*& entries, Keyed<Key>*& spare, int64_t count) {
  constexpr int64_t kFewEntries = 48;
  constexpr unsigned kBuckets = 256;
  if (count <= kFewEntries) return InsertionSort(entries, count);

  Key varying = 0;
  for (int64_t i = 0; i < count; ++i) varying |= entries[i].key ^ entries[0].key;
  for (unsigned shift = 0; shift < 8 * sizeof(Key); shift += 8) {
    if ((varying >> shift) % kBuckets == 0) continue;
    Keyed<Key>* const from = entries;
    Keyed<Key>* const to = spare;
    uint32_t next[kBuckets] = {};
    for (int64_t i = 0; i < count; ++i) ++next[(from[i].key >> shift) % kBuckets];
    uint32_t total = 0;
    for (uint32_t& bucket : next) {
      const uint32_t size = bucket;
      bucket = total;
      total += size;
    }
    for (int64_t i = 0; i < count; ++i) to[next[(from[i].key >> shift) % kBuckets]++] = from[i];
    entries = to;
    spare = from;
  }
}

}  // namespace sylvite
