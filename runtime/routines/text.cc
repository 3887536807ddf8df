#include "runtime/routines/text_row.h"
#include "runtime/text_routines.h"

namespace sylvite {
namespace {

template <typename Take>
void SplitAtSpaces(TextRow string, int64_t splits, Take take) {
  int64_t end = string.length;
  while (IsAsciiSpace(string[end - 1])) --end;
  for (int64_t at = 0; at < end; --splits) {
    while (IsAsciiSpace(string[at])) ++at;
    const int64_t begin = at;
    while (at < end && (splits == 0 || !IsAsciiSpace(string[at]))) ++at;
    take(string.Part(begin, at));
  }
}

template <typename Take>
void SplitAt(TextRow delimiter, TextRow string, int64_t splits, Take take) {
  if (string.length == 0) return;
  int64_t begin = 0;
  for (int64_t at = 0; splits > 0 && at + delimiter.length <= string.length;) {
    int64_t same = 0;
    while (same < delimiter.length && string.bytes[at + same] == delimiter.bytes[same]) ++same;
    if (same < delimiter.length) {
      ++at;
      continue;
    }
    take(string.Part(begin, at));
    begin = at += same;
    --splits;
  }
  take(string.Part(begin, string.length));
}

// Moves past one character. A byte that starts none gives 0.
uint32_t ReadCharacter(TextRow string, int64_t& at) {
  const uint32_t lead = string[at++];
  if (lead < 0x80) return lead;
  if (lead < 0xc2 || lead > 0xf4) return 0;
  const int more = lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3;
  uint32_t code = lead & (0x3f >> more);
  for (int i = 0; i < more; ++i) {
    if ((string[at + i] & 0xc0) != 0x80) return 0;
    code = code << 6 | (string[at + i] & 0x3f);
  }
  at += more;
  return code;
}

void PutCharacter(TextWriter& writer, uint32_t code) {
  if (code < 0x80) return writer.Put(code);
  int more = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  writer.Put(0xff80 >> more | code >> 6 * more);
  while (more-- > 0) writer.Put(0x80 | (code >> 6 * more & 0x3f));
}

// Where the longest match from `begin` ends, or -1.
int64_t LongestMatch(const uint32_t* automaton, TextRow string, int64_t begin) {
  int64_t end = -1;
  uint32_t row = automaton[kAutomatonStartRow + automaton[string[begin - 1]]] / 2;
  for (int64_t at = begin; row != 0 && at <= string.length; ++at) {
    const uint32_t entry = automaton[row + automaton[string[at]]];
    if (entry % 2 != 0) end = at;
    row = entry / 2;
  }
  return end;
}

// No UTF-8 text holds this byte.
constexpr uint8_t kBlank = 0xff;

template <typename Take>
void SplitAtBlanks(TextRow string, Take take) {
  SplitAt({&kBlank, 1}, string, string.length, take);
}

// Hands on the leftmost longest matches, and goes past each one for which `take` gives true.
template <typename Take>
void FindMatches(const uint32_t* automaton, TextRow string, Take take) {
  for (int64_t at = 0; at < string.length;) {
    const int64_t end = LongestMatch(automaton, string, at);
    if (end > at && take(string.Part(at, end))) {
      at = end;
    } else {
      ReadCharacter(string, at);
    }
  }
}

bool HasCharacters(TextRow string, int64_t count) {
  for (int64_t at = 0; at < string.length && count > 0; --count) ReadCharacter(string, at);
  return count == 0;
}

// `divide` hands each piece of a string to a function.
template <typename Divide>
void CollectPieces(void* const* buffers, const int64_t* arguments, Divide divide) {
  const int64_t kept = arguments[2];
  int64_t most = 0;
  int64_t longest = 0;
  for (int64_t i = 0; i < arguments[0]; ++i) {
    int64_t count = 0;
    auto take = [&](TextRow piece) {
      if (count < kept) TextWriter(buffers[3], i * kept + count, arguments[3]).Put(piece);
      if (piece.length > longest) longest = piece.length;
      ++count;
    };
    divide(TextRow::Of(buffers[0], i, arguments[1]), take);
    static_cast<int64_t*>(buffers[2])[i] = count;
    if (count > most) most = count;
    while (count < kept) take({});
  }
  static_cast<int64_t*>(buffers[4])[0] = most;
  static_cast<int64_t*>(buffers[4])[1] = longest;
}

}  // namespace
}  // namespace sylvite

using sylvite::TextRow;
using sylvite::TextWriter;

void SylviteTabulate(void* const* buffers, const int64_t* arguments) {
  const int64_t width = arguments[1];
  TextWriter(buffers[1], 0, width).PutWord("");
  for (int64_t i = 0; i < arguments[0]; ++i) {
    TextWriter(buffers[1], i + 1, width).Put(TextRow::Of(buffers[0], i, width));
    static_cast<int64_t*>(buffers[2])[i] = i + 1;
  }
}

void SylviteSpell(void* const* buffers, const int64_t* arguments) {
  const int64_t width = arguments[1];
  for (int64_t i = 0; i < arguments[0]; ++i) {
    const int64_t row = static_cast<const int64_t*>(buffers[0])[i];
    TextWriter writer(buffers[2], i, width);
    if (row >= 0 && row < arguments[2]) writer.Put(TextRow::Of(buffers[1], row, width));
  }
}

void SylviteJoinText(void* const* buffers, const int64_t* arguments) {
  for (int64_t i = 0; i < arguments[0]; ++i) {
    TextWriter writer(buffers[2], i, arguments[1] + arguments[2]);
    writer.Put(TextRow::Of(buffers[0], i, arguments[1]));
    writer.Put(TextRow::Of(buffers[1], i, arguments[2]));
  }
}

void SylviteSplitText(void* const* buffers, const int64_t* arguments) {
  const TextRow delimiter = {static_cast<const uint8_t*>(buffers[1]), arguments[4]};
  sylvite::CollectPieces(buffers, arguments, [&](TextRow string, auto take) {
    if (delimiter.length == 0) {
      sylvite::SplitAtSpaces(string, arguments[5], take);
    } else {
      sylvite::SplitAt(delimiter, string, arguments[5], take);
    }
  });
}

void SylviteBlankMatches(void* const* buffers, const int64_t* arguments) {
  const int64_t width = arguments[1];
  for (int64_t i = 0; i < arguments[0]; ++i) {
    const TextRow string = TextRow::Of(buffers[0], i, width);
    TextWriter(buffers[2], i, width).Put(string);
    uint8_t* const copy = static_cast<uint8_t*>(buffers[2]) + i * width;
    sylvite::SplitAtBlanks(string, [&](TextRow piece) {
      sylvite::FindMatches(static_cast<const uint32_t*>(buffers[1]), piece, [&](TextRow match) {
        __builtin_memset(copy + (match.bytes - string.bytes), sylvite::kBlank, match.length);
        return true;
      });
    });
  }
}

void SylviteTokenize(void* const* buffers, const int64_t* arguments) {
  static constexpr uint8_t kMarks[] = {2, 3};
  const auto* automaton = static_cast<const uint32_t*>(buffers[1]);
  sylvite::CollectPieces(buffers, arguments, [&](TextRow string, auto take) {
    if (arguments[6] != 0) take({kMarks, 1});
    auto take_if_long = [&](TextRow piece) {
      if (!sylvite::HasCharacters(piece, arguments[5])) return false;
      take(piece);
      return true;
    };
    if (arguments[4] != 0) {
      sylvite::FindMatches(automaton, string, take_if_long);
    } else {
      sylvite::SplitAtBlanks(string, take_if_long);
    }
    if (arguments[6] != 0) take({kMarks + 1, 1});
  });
  int64_t& most = static_cast<int64_t*>(buffers[4])[0];
  if (arguments[6] != 0 && most == 2) most = 0;
}

void SylviteMapCharacters(void* const* buffers, const int64_t* arguments) {
  const auto* pairs = static_cast<const uint32_t*>(buffers[1]);
  const int64_t pair_count = arguments[2];
  for (int64_t i = 0; i < arguments[0]; ++i) {
    const TextRow string = TextRow::Of(buffers[0], i, arguments[1]);
    TextWriter writer(buffers[2], i, arguments[3]);
    for (int64_t at = 0; at < string.length;) {
      const int64_t begin = at;
      const uint32_t code = sylvite::ReadCharacter(string, at);
      const int64_t pair =
          sylvite::Bisect(pair_count, [&](int64_t each) { return pairs[2 * each] < code; });
      if (pair < pair_count && pairs[2 * pair] == code) {
        sylvite::PutCharacter(writer, pairs[2 * pair + 1]);
      } else {
        writer.Put(string.Part(begin, at));
      }
    }
  }
}

void SylviteMatchText(void* const* buffers, const int64_t* arguments) {
  const auto* automaton = static_cast<const uint32_t*>(buffers[1]);
  for (int64_t i = 0; i < arguments[0]; ++i) {
    const TextRow string = TextRow::Of(buffers[0], i, arguments[1]);
    static_cast<uint8_t*>(buffers[2])[i] =
        sylvite::LongestMatch(automaton, string, 0) == string.length;
  }
}
