#include "runtime/routines.h"
#include "runtime/routines/sort.h"

namespace sylvite {
namespace {

// Stable sorts by each column, from the last, leave the rows in lexicographic order. Each entry
// ends with the key of its row's first column.
template <typename Key>
const Keyed<Key>* SortRows(const Key* keys, int64_t rows, int64_t width, void* scratch) {
  auto* entries = static_cast<Keyed<Key>*>(scratch);
  Keyed<Key>* spare = entries + rows;
  for (int64_t i = 0; i < rows; ++i) entries[i] = {0, static_cast<uint32_t>(i)};
  for (int64_t column = width - 1; column >= 0; --column) {
    for (int64_t i = 0; i < rows; ++i) entries[i].key = keys[entries[i].position * width + column];
    Sort(entries, spare, rows);
  }
  return entries;
}

template <typename Key>
void Unique(void* const* buffers, const int64_t* arguments) {
  const auto* keys = static_cast<const Key*>(buffers[0]);
  auto* firsts = static_cast<int64_t*>(buffers[1]);
  auto* inverse = static_cast<int64_t*>(buffers[2]);
  auto* counts = static_cast<int64_t*>(buffers[3]);
  const int64_t rows = arguments[0];
  const int64_t width = arguments[1];
  const bool is_sorted = arguments[2] != 0;
  const bool greatest_differs = arguments[3] != 0;

  auto keys_match = [&](Key a, Key b) { return a == b && !(greatest_differs && a == ~Key{0}); };
  auto rows_match = [&](Keyed<Key> a, Keyed<Key> b) {
    bool match = keys_match(a.key, b.key);
    for (int64_t column = 1; match && column < width; ++column) {
      match = keys_match(keys[a.position * width + column], keys[b.position * width + column]);
    }
    return match;
  };

  const Keyed<Key>* entries = SortRows(keys, rows, width, buffers[5]);
  int64_t distinct = 0;
  for (int64_t i = 0; i < rows; ++i) {
    if (i == 0 || !rows_match(entries[i - 1], entries[i])) {
      firsts[distinct] = entries[i].position;
      counts[distinct++] = 0;
    }
    ++counts[distinct - 1];
    inverse[entries[i].position] = is_sorted ? distinct - 1 : firsts[distinct - 1];
  }
  *static_cast<int64_t*>(buffers[4]) = distinct;
  if (is_sorted) return;

  // Each row now points at its first occurrence, which is numbered before it is.
  distinct = 0;
  for (int64_t row = 0; row < rows; ++row) {
    if (inverse[row] == row) {
      firsts[distinct] = row;
      counts[distinct] = 0;
      inverse[row] = distinct++;
    } else {
      inverse[row] = inverse[inverse[row]];
    }
    ++counts[inverse[row]];
  }
}

}  // namespace
}  // namespace sylvite

void SylviteUnique32(void* const* buffers, const int64_t* arguments) {
  sylvite::Unique<uint32_t>(buffers, arguments);
}

void SylviteUnique64(void* const* buffers, const int64_t* arguments) {
  sylvite::Unique<uint64_t>(buffers, arguments);
}
