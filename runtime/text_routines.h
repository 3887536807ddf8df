#pragma once

// Routines for strings, under the rules of routines.h. Text is u8[n, width]: each row is a string
// in UTF-8 that ends at its first zero or at the width. Results are filled up with zeros.

#include <stdint.h>

namespace sylvite {

// Widths that hold any number as text.
inline constexpr int64_t kIntegerTextWidth = 20;
inline constexpr int64_t kFloatTextWidth = 15;

// An automaton is a vector of u32. The first 256 give each byte's class, and the rest are rows with
// an entry for each class. An entry is twice the position of the row to go on with, plus 1 if a
// match may end before that byte. Position 0 means that no match can follow. The first row says
// where to start after such a byte. A zero byte stands for either end of the string.
inline constexpr uint32_t kAutomatonStartRow = 256;

}  // namespace sylvite

extern "C" {

// text[n, width] -> (text[n + 1, width] with an empty string first, the i64[n] numbers 1 to n).
// Arguments: n, width.
void SylviteTabulate(void* const* buffers, const int64_t* arguments);

// (i64[n] row numbers, text[rows, width]) -> text[n, width]. A number that is no row's gives the
// empty string. Arguments: n, width, rows.
void SylviteSpell(void* const* buffers, const int64_t* arguments);

// (text[n, a], text[n, b]) -> text[n, a + b], each pair end to end. Arguments: n, a, b.
void SylviteJoinText(void* const* buffers, const int64_t* arguments);

// (text[n, width], u8[d] delimiter) -> (i64[n] how many pieces each has, text[n, k, room] the first
// k of them, i64[2] the most pieces and the longest). With d = 0, runs of ASCII white space divide.
// Arguments: n, width, k, room, d, the most splits.
void SylviteSplitText(void* const* buffers, const int64_t* arguments);
// The same with an automaton for the delimiter. The pieces are its leftmost longest matches, or
// else what SylviteBlankMatches left. Arguments: n, width, k, room, whether they are the matches,
// the fewest characters of a piece, and whether the pieces "\2" and "\3" go first and last. They do
// not count towards the most pieces if no string has any other.
void SylviteTokenize(void* const* buffers, const int64_t* arguments);
// (text[n, width], automaton) -> text[n, width] with the matches blanked out. Each piece between
// earlier blanks is searched as a string of its own. Arguments: n, width.
void SylviteBlankMatches(void* const* buffers, const int64_t* arguments);

// (text[n, width], u32[m, 2] code points in order and what each becomes) -> text[n, room].
// Arguments: n, width, m, room.
void SylviteMapCharacters(void* const* buffers, const int64_t* arguments);

// (text[n, width], automaton) -> bool[n], whether it matches the whole. Arguments: n, width.
void SylviteMatchText(void* const* buffers, const int64_t* arguments);

// (text[n, width], text[m, key width] in order, i64[m + 1] answers) -> i64[n], the answer of the
// equal key, or else the last. Arguments: n, m, width, key width.
void SylviteLookUpText(void* const* buffers, const int64_t* arguments);
// The same for i64[n] and i64[m]. Arguments: n, m.
void SylviteLookUpInteger(void* const* buffers, const int64_t* arguments);

// (i64[rows, length] tokens in 0..base-1, i64[m] edges in order, i64[m] their columns) ->
// f32[rows, columns], how often each n-gram occurs. The n-grams are a trie whose root is node 0.
// Edge e is node * base + token, and leads to node e + 1; its column is -1 if it counts nowhere.
// Arguments: rows, length, m, base, columns, the most tokens to skip.
void SylviteCountNgrams(void* const* buffers, const int64_t* arguments);

// i64[n] -> text[n, kIntegerTextWidth]. Arguments: n, whether they are signed.
void SylviteFormatIntegers(void* const* buffers, const int64_t* arguments);
// f64[n] -> text[n, kFloatTextWidth], as by "%.8g", or INF, -INF or NaN. Arguments: n.
void SylviteFormatFloats(void* const* buffers, const int64_t* arguments);
// text[n, width] -> (f64[n] the nearest, i64[n] the low bits of the whole part, bool whether all
// are decimal numbers). Arguments: n, width.
void SylviteParseNumbers(void* const* buffers, const int64_t* arguments);
}
