#include <format>

#include "schedule/families/limits.h"
#include "schedule/families/sizing.h"
#include "schedule/plan.h"
#include "support/error.h"

namespace sylvite {

void Limits::Require(bool holds, std::string_view message) {
  if (!holds) throw UserError("{}", message);
}

void Limits::Within(std::string_view name, int value, int least, int64_t most) {
  if (value < least || most < value)
    throw UserError("{} must be in {}..{}, but is {}", name, least, most, value);
}

void Limits::CheckVectors(std::string_view name, Vectors vectors) const {
  Within(std::format("the count of {}", name), vectors.count, 1, kMostVectors);
  Within(std::format("the lanes of {}", name), vectors.lanes, 1, MostLanes());
  CheckOnStack(vectors.width());
}

void Limits::CheckTile(Vectors columns, int rows, int64_t terms) const {
  if (const int64_t unrolled = columns.count * rows * terms; unrolled > kMostUnrolled) {
    throw UserError("it unrolls {} multiply-adds, but at most {} may be", unrolled, kMostUnrolled);
  }
  CheckOnStack(columns.width() * rows);
}

void Limits::CheckOnStack(int64_t elements) const {
  if (const int64_t bytes = elements * nest.ElementBytes(); bytes > kMostTileBytes) {
    throw UserError("a tile takes {} bytes, but may take at most {}", bytes, kMostTileBytes);
  }
}

int Limits::MostLanes() const { return isa.vector_bytes == 0 ? 1 : kMostLanes; }

}  // namespace sylvite
