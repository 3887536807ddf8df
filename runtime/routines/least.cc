#include "runtime/routines.h"
#include "runtime/routines/sort.h"

namespace sylvite {
namespace {

// Few keys are candidates, so most blocks of this many are passed over at once.
constexpr int kBlock = 16;

template <typename Key>
Key LeastOfBlock(const Key* keys) {
  Key __attribute__((vector_size(kBlock * sizeof(Key)))) block;
  __builtin_memcpy_inline(&block, keys, sizeof(block));
  return __builtin_reduce_min(block);
}

// Candidates gather in the scratch. Whenever it is full, all but the best k are dropped, and from
// then on only a key that beats one of those is a candidate.
template <typename Key>
void Least(void* const* buffers, const int64_t* arguments) {
  const auto* keys = static_cast<const Key*>(buffers[0]);
  auto* positions = static_cast<int64_t*>(buffers[1]);
  const int64_t length = arguments[0];
  const int64_t rows = arguments[1];
  const int64_t k = arguments[2];
  const int64_t room = arguments[3];
  if (k == 0) return;
  auto* entries = static_cast<Keyed<Key>*>(buffers[2]);
  Keyed<Key>* spare = entries + room;
  for (int64_t row = 0; row < rows; ++row, keys += length, positions += k) {
    int64_t next = 0;
    for (; next < room; ++next) entries[next] = {keys[next], static_cast<uint32_t>(next)};
    Sort(entries, spare, room);
    while (next < length) {
      const Key to_beat = entries[k - 1].key;
      int64_t count = k;
      while (next < length && count < room) {
        while (next + kBlock <= length && LeastOfBlock(keys + next) >= to_beat) next += kBlock;
        for (int i = 0; i < kBlock && next < length && count < room; ++i, ++next) {
          if (keys[next] < to_beat) entries[count++] = {keys[next], static_cast<uint32_t>(next)};
        }
      }
      Sort(entries, spare, count);
    }
    for (int64_t i = 0; i < k; ++i) positions[i] = entries[i].position;
  }
}

}  // namespace
}  // namespace sylvite

void SylviteLeast32(void* const* buffers, const int64_t* arguments) {
  sylvite::Least<uint32_t>(buffers, arguments);
}

void SylviteLeast64(void* const* buffers, const int64_t* arguments) {
  sylvite::Least<uint64_t>(buffers, arguments);
}
