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
// Scratch for each element of a Fourier transform, in f64s: four complex arrays of under four times
// the length, and one of the length.
inline constexpr int64_t kFourierScratch = 34;
// The record before, the address of the rows, the bytes of one, and the number of updates.
inline constexpr int64_t kUndoWords = 4;

// The state of a random generator, in 32-bit words.
inline constexpr int kTwisterWords = 624;

}  // namespace sylvite

extern "C" {

// bool[n] -> (i64[n] positions of those that are true, i64 count). Arguments: n.
void SylviteFindTrue(void* const* buffers, const int64_t* arguments);

// (data[rows, width], i64[n] row numbers, updates[n, width]) -> data with each update written over
// its row, in order. A number that is no row's is passed over. Arguments: rows, width in bytes, n.
void SylviteScatter(void* const* buffers, const int64_t* arguments);
// The same, with a second result: a record from which SylviteUndoScatters restores the rows. It has
// kUndoWords, and then for each update one word and its bytes in whole words. The caller sets the
// first word to the address of the record before, or to 0.
void SylviteScatterUndoably(void* const* buffers, const int64_t* arguments);
void SylviteUndoScatters(int64_t last_record);
// As SylviteScatter, but an update is combined with what is there, as the IR's functions do it.
// Arguments: rows, width in elements, n, a Combiner.
void SylviteCombineI64(void* const* buffers, const int64_t* arguments);
void SylviteCombineF32(void* const* buffers, const int64_t* arguments);
void SylviteCombineF64(void* const* buffers, const int64_t* arguments);

// T[outer, n, inner] -> its running sums or products along n, in order. Arguments: outer, n, inner,
// a Combiner, whether each leaves out its own element, and whether they run from the end.
void SylviteAccumulateI64(void* const* buffers, const int64_t* arguments);
void SylviteAccumulateF32(void* const* buffers, const int64_t* arguments);
void SylviteAccumulateF64(void* const* buffers, const int64_t* arguments);

// f64[count, n, n] -> (f64[count], f64[n, n] scratch). Arguments: count, n.
void SylviteDeterminant(void* const* buffers, const int64_t* arguments);

// f64[outer, given, inner, 1 or 2] -> (f64[outer, wanted, inner, 1 or 2], f64[n, kFourierScratch]).
// Each line is cut or filled with zeros to n > 0 elements, and gives the first `wanted` of its
// transform. For a real result, the line's second half is the conjugate of its first. Arguments:
// outer, inner, n, given, its last extent, wanted, its last extent, and whether it is the inverse.
void SylviteFourier(void* const* buffers, const int64_t* arguments);

// u64 seed -> (f64[n] uniform in [0, 1), u32[kTwisterWords] scratch). Arguments: n, then a count,
// and that many words that choose a stream. If all of those are zero and the seed fits 32 bits, the
// numbers are those of NumPy's RandomState.
void SylviteUniform(void* const* buffers, const int64_t* arguments);
// The same for points in the unit disc, each of which gives two elements: u64 seed -> (f64[n] a
// coordinate, f64[n] the point's squared distance from the centre, scratch).
void SylviteDisc(void* const* buffers, const int64_t* arguments);
// (f64[rows, classes] running totals, f64[rows, n] fractions) -> i64[rows, n]: the first class
// whose total is over that fraction of the last. Arguments: rows, classes > 0, n.
void SylviteChoose(void* const* buffers, const int64_t* arguments);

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
