#include "frontend/ports/subscript.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <ranges>
#include <string>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include "frontend/ops/indices.h"
#include "frontend/ops/shapes.h"
#include "support/error.h"
#include "support/quote.h"

namespace sylvite {
namespace {

// The numbers between the colons. One alone is an index.
using Entry = std::vector<std::optional<int64_t>>;

std::vector<Entry> Parse(std::string text, int rank) {
  const UserError malformed(
      "--outputs: {} is not a subscript such as [:,-1:], [0] or [...,::2] of {} axes",
      Quote("[" + text + "]"), rank);
  std::erase(text, ' ');
  std::vector<Entry> entries;
  std::optional<size_t> rest;
  for (const auto part : std::views::split(text, ',')) {
    if (std::string(part.begin(), part.end()) == "..." && !rest) {
      rest = entries.size();
      continue;
    }
    Entry& entry = entries.emplace_back();
    for (const auto word : std::views::split(part, ':')) {
      const std::string digits(word.begin(), word.end());
      int64_t number = 0;
      const auto [end, error] =
          std::from_chars(digits.data(), digits.data() + digits.size(), number);
      if (!digits.empty() && (error != std::errc() || *end != '\0')) throw UserError(malformed);
      entry.push_back(digits.empty() ? std::nullopt
                                     : std::optional(std::clamp(number, -kMaxDim, kMaxDim)));
    }
    if (entry.empty() || entry.size() > 3 || (entry.size() == 3 && entry[2].value_or(1) < 1))
      throw UserError(malformed);
  }
  if (std::ssize(entries) > rank) throw UserError(malformed);
  entries.insert(entries.begin() + static_cast<ptrdiff_t>(rest.value_or(entries.size())),
                 rank - entries.size(), Entry(2));
  return entries;
}

// The start and the count of a range.
std::pair<Dim, Dim> Locate(const Entry& range, const Dim& extent) {
  const auto position = [&](int64_t given) {
    return given < 0 ? extent - Min(extent, -given) : Min(extent, given);
  };
  const Dim start = range[0] ? position(*range[0]) : 0;
  const Dim end = range[1] ? position(*range[1]) : extent;
  return {start, CeilDiv(Max(end - start, 0), range.size() == 3 ? range[2].value_or(1) : 1)};
}

// A range that is as long on any long axis most likely has that length.
Declaration::Extent Declared(const Entry& range, const Declaration::Extent& whole) {
  const auto count_of = [&](int64_t extent) { return Locate(range, extent).second.offset(); };
  if (const auto* number = std::get_if<int64_t>(&whole)) return count_of(*number);
  if (count_of(kMaxDim) == kMaxDim) return whole;
  if (count_of(kMaxDim) == count_of(kMaxDim / 2)) return count_of(kMaxDim);
  return std::monostate();
}

}  // namespace

const Value* TakeSubscript(Builder& b, const Value* x, Declaration& output) {
  const std::vector<Entry> entries = Parse(output.subscript, x->rank());
  if (!output.shape || output.shape->size() != entries.size()) output.shape.emplace(entries.size());
  std::vector<Declaration::Extent> declared;
  Slice slice = WholeOf(x);
  Shape kept;
  for (int axis = 0; axis < x->rank(); ++axis) {
    const Entry& entry = entries[axis];
    const Dim& extent = x->shape()[axis];
    if (entry.size() == 1) {
      RequireIndex(b, entry[0].value(), extent);
      slice.starts[axis] = *entry[0] < 0 ? extent + *entry[0] : *entry[0];
      slice.shape[axis] = 1;
      continue;
    }
    std::tie(slice.starts[axis], slice.shape[axis]) = Locate(entry, extent);
    if (entry.size() == 3 && !ProvablyAtMost(slice.shape[axis], 1))
      slice.steps[axis] = entry[2].value_or(1);
    kept.push_back(slice.shape[axis]);
    declared.push_back(Declared(entry, (*output.shape)[axis]));
  }
  output.shape = declared;
  return b.Emit(Reshape{kept}, {b.Emit(slice, {x})});
}

}  // namespace sylvite
