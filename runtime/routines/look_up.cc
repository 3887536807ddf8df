#include "runtime/routines/text_row.h"
#include "runtime/text_routines.h"

namespace sylvite {
namespace {

// Negative, zero or positive. The key's length need not be known.
int Compare(const uint8_t* key, int64_t key_width, TextRow string) {
  for (int64_t at = 0;; ++at) {
    const int byte = at < key_width ? key[at] : 0;
    if (byte != string[at] || byte == 0) return byte - string[at];
  }
}

// Its position, or else `count`.
int64_t Find(const int64_t* keys, int64_t count, int64_t wanted) {
  const int64_t at = Bisect(count, [&](int64_t each) { return keys[each] < wanted; });
  return at < count && keys[at] == wanted ? at : count;
}

}  // namespace
}  // namespace sylvite

void SylviteLookUpText(void* const* buffers, const int64_t* arguments) {
  const auto* keys = static_cast<const uint8_t*>(buffers[1]);
  const auto* answers = static_cast<const int64_t*>(buffers[2]);
  const int64_t count = arguments[1];
  const int64_t key_width = arguments[3];
  for (int64_t i = 0; i < arguments[0]; ++i) {
    const auto string = sylvite::TextRow::Of(buffers[0], i, arguments[2]);
    auto order = [&](int64_t key) {
      return sylvite::Compare(keys + key * key_width, key_width, string);
    };
    const int64_t at = sylvite::Bisect(count, [&](int64_t key) { return order(key) < 0; });
    static_cast<int64_t*>(buffers[3])[i] = answers[at < count && order(at) == 0 ? at : count];
  }
}

void SylviteLookUpInteger(void* const* buffers, const int64_t* arguments) {
  const auto* wanted = static_cast<const int64_t*>(buffers[0]);
  const auto* keys = static_cast<const int64_t*>(buffers[1]);
  const auto* answers = static_cast<const int64_t*>(buffers[2]);
  for (int64_t i = 0; i < arguments[0]; ++i) {
    static_cast<int64_t*>(buffers[3])[i] = answers[sylvite::Find(keys, arguments[1], wanted[i])];
  }
}

void SylviteCountNgrams(void* const* buffers, const int64_t* arguments) {
  const auto* edges = static_cast<const int64_t*>(buffers[1]);
  const auto* columns = static_cast<const int64_t*>(buffers[2]);
  const int64_t length = arguments[1];
  const int64_t edge_count = arguments[2];
  const int64_t base = arguments[3];
  const int64_t width = arguments[4];
  for (int64_t row = 0; row < arguments[0]; ++row) {
    const int64_t* tokens = static_cast<const int64_t*>(buffers[0]) + row * length;
    float* counts = static_cast<float*>(buffers[3]) + row * width;
    for (int64_t column = 0; column < width; ++column) counts[column] = 0;
    for (int64_t skip = 0; skip <= arguments[5] && skip < length; ++skip) {
      for (int64_t first = 0; first < length; ++first) {
        for (int64_t at = first, node = 0; at < length; at += skip + 1) {
          const int64_t edge = sylvite::Find(edges, edge_count, node * base + tokens[at]);
          if (edge == edge_count) break;
          // A single token skips nothing, and so counts once.
          if (columns[edge] >= 0 && (skip == 0 || at != first)) ++counts[columns[edge]];
          node = edge + 1;
        }
      }
    }
  }
}
