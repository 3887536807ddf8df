#include "runtime/routines.h"

namespace sylvite {
namespace {

// Copies the data unless the result is in its place, and calls update(row of the result, row of the
// updates) for each update.
template <typename T, typename Update>
void ForEachUpdate(void* const* buffers, const int64_t* arguments, Update update) {
  const auto* numbers = static_cast<const int64_t*>(buffers[1]);
  const auto* updates = static_cast<const T*>(buffers[2]);
  auto* result = static_cast<T*>(buffers[3]);
  const int64_t rows = arguments[0];
  const int64_t width = arguments[1];
  const int64_t count = arguments[2];
  if (rows == 0 || width == 0) return;
  if (result != buffers[0]) __builtin_memcpy(result, buffers[0], rows * width * sizeof(T));
  for (int64_t i = 0; i < count; ++i) {
    const int64_t row = numbers[i];
    if (row >= 0 && row < rows) update(result + row * width, updates + i * width);
  }
}

// Integers add and multiply as `Wrapping`.
template <typename T, typename Wrapping = T>
T Combined(Combiner combiner, T a, T b) {
  if (combiner == Combiner::kAdd) return static_cast<Wrapping>(a) + static_cast<Wrapping>(b);
  if (combiner == Combiner::kMul) return static_cast<Wrapping>(a) * static_cast<Wrapping>(b);
  const bool is_beyond = combiner == Combiner::kMin ? b < a : b > a;
  return is_beyond || __builtin_isnan(static_cast<double>(b)) ? b : a;
}

template <typename T, typename Wrapping = T>
void Combine(void* const* buffers, const int64_t* arguments) {
  const int64_t width = arguments[1];
  const auto combiner = static_cast<Combiner>(arguments[3]);
  ForEachUpdate<T>(buffers, arguments, [=](T* row, const T* update) {
    for (int64_t i = 0; i < width; ++i) row[i] = Combined<T, Wrapping>(combiner, row[i], update[i]);
  });
}

}  // namespace
}  // namespace sylvite

void SylviteScatter(void* const* buffers, const int64_t* arguments) {
  const int64_t bytes = arguments[1];
  sylvite::ForEachUpdate<char>(buffers, arguments, [=](char* row, const char* update) {
    // A copy of constant size is a load and a store, not a call.
    if (bytes == 4) {
      __builtin_memcpy(row, update, 4);
    } else if (bytes == 8) {
      __builtin_memcpy(row, update, 8);
    } else {
      __builtin_memcpy(row, update, bytes);
    }
  });
}

void SylviteScatterUndoably(void* const* buffers, const int64_t* arguments) {
  const int64_t bytes = arguments[1];
  auto* record = static_cast<int64_t*>(buffers[4]);
  record[1] = reinterpret_cast<intptr_t>(buffers[3]);
  record[2] = bytes;
  record[3] = 0;
  int64_t* entry = record + sylvite::kUndoWords;
  sylvite::ForEachUpdate<char>(buffers, arguments, [&](char* row, const char* update) {
    entry[0] = row - static_cast<char*>(buffers[3]);
    __builtin_memcpy(entry + 1, row, bytes);
    __builtin_memcpy(row, update, bytes);
    entry += 1 + (bytes + 7) / 8;
    ++record[3];
  });
}

// NOLINTBEGIN(performance-no-int-to-ptr)
void SylviteUndoScatters(int64_t last_record) {
  while (last_record != 0) {
    const auto* record = reinterpret_cast<const int64_t*>(static_cast<intptr_t>(last_record));
    char* rows = reinterpret_cast<char*>(static_cast<intptr_t>(record[1]));
    const int64_t bytes = record[2];
    for (int64_t i = record[3]; i-- > 0;) {
      const int64_t* entry = record + sylvite::kUndoWords + i * (1 + (bytes + 7) / 8);
      __builtin_memcpy(rows + entry[0], entry + 1, bytes);
    }
    last_record = record[0];
  }
}
// NOLINTEND(performance-no-int-to-ptr)

void SylviteCombineI64(void* const* buffers, const int64_t* arguments) {
  sylvite::Combine<int64_t, uint64_t>(buffers, arguments);
}

void SylviteCombineF32(void* const* buffers, const int64_t* arguments) {
  sylvite::Combine<float>(buffers, arguments);
}

void SylviteCombineF64(void* const* buffers, const int64_t* arguments) {
  sylvite::Combine<double>(buffers, arguments);
}
