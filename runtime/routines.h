#pragma once

// The functions that the IR's Routine calls. Each comment lists the operands, the results and the
// arguments. Whatever the elements hold, a routine stays within its buffers. Elements of a result
// past its count mean nothing.
//
// A key is an unsigned integer whose order is that of the element it stands for. Scratch for
// sorting m keys is Key[m, 4], aligned to 8 bytes.

#include <stdint.h>

namespace sylvite {

enum class Combiner : uint8_t { kAdd, kMul, kMin, kMax };

// Scratch for each box, in 32-bit words: four to sort it, and five for its edges and area.
inline constexpr int64_t kWordsPerBox = 9;

}  // namespace sylvite

extern "C" {

// bool[n] -> (i64[n] positions of those that are true, i64 count). Arguments: n.
void SylviteFindTrue(void* const* buffers, const int64_t* arguments);

// (data[rows, width], i64[n] row numbers, updates[n, width]) -> data with each update written over
// its row, in order. A number that is no row's is passed over. Arguments: rows, width in bytes, n.
void SylviteScatter(void* const* buffers, const int64_t* arguments);
// The same, but an update is combined with what is there, as the IR's functions do it.
// Arguments: rows, width in elements, n, a Combiner.
void SylviteCombineI64(void* const* buffers, const int64_t* arguments);
void SylviteCombineF32(void* const* buffers, const int64_t* arguments);
void SylviteCombineF64(void* const* buffers, const int64_t* arguments);

// (f64[n], f64[n]) -> f64[n], as C's fmod gives it. Arguments: n.
void SylviteRemainder(void* const* buffers, const int64_t* arguments);

// Key[rows, n] -> (i64[rows, k] positions of each row's least keys in order, scratch for m keys).
// Equal keys keep their order. Arguments: n, rows, k, m; where k < m <= n, or k = m = n.
void SylviteLeast32(void* const* buffers, const int64_t* arguments);
void SylviteLeast64(void* const* buffers, const int64_t* arguments);

// Key[n, width] -> (i64[n] where each distinct row first occurs, i64[n] which of those each row
// is, i64[n] how often each occurs, i64 count, scratch for n keys). Arguments: n, width, whether
// they are in sorted order rather than that of first occurrence, and whether the greatest key
// differs even from itself.
void SylviteUnique32(void* const* buffers, const int64_t* arguments);
void SylviteUnique64(void* const* buffers, const int64_t* arguments);

// (f32[batches, n, 4] boxes, f32[batches, classes, n] scores, u32 keys of the same shape, least
// for the best score, f32 most overlap, f32 score to exceed) -> (i64[batches * classes * most, 3]
// batch, class and box, i64 count, u32[n, kWordsPerBox] scratch). Arguments: n, batches, classes,
// most, whether a box is a centre and a size, and whether there is a score to exceed.
void SylviteSuppress(void* const* buffers, const int64_t* arguments);
}
