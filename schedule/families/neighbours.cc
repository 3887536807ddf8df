#include "schedule/families/neighbours.h"

#include <set>
#include <string>

#include "schedule/families/legality.h"
#include "schedule/settings.h"

namespace sylvite {
namespace {

std::vector<bool> Moves(bool flag) { return {!flag}; }

std::vector<int> Moves(int number) {
  if (number == 0) return {1, 8};
  if (number > 8) return {number * 2, number / 2, 0};
  return {number * 2, number / 2, number + 1, number - 1};
}

std::vector<Vectors> Moves(Vectors vectors) {
  const auto [lanes, count] = vectors;
  return {{lanes, count * 2}, {lanes, count + 1}, {lanes, count - 1}, {lanes * 2, count}};
}

// A tile of other proportions, with about as many sums.
void AddReshaped(Schedule schedule, std::vector<Schedule>& found) {
  std::visit(
      [&](auto& s) {
        if constexpr (requires { s.tile; }) {
          const int sums = s.tile.rows * s.tile.columns.count;
          for (const int count : {s.tile.columns.count + 1, s.tile.columns.count - 1}) {
            if (count == 0) continue;
            s.tile.columns.count = count;
            s.tile.rows = (sums + count / 2) / count;
            found.push_back(schedule);
          }
        }
      },
      schedule.family);
}

}  // namespace

std::vector<Schedule> Neighbours(const Nest& nest, const Schedule& schedule, const Target& target,
                                 Packing packing) {
  std::vector<Schedule> found;
  AddReshaped(schedule, found);
  Schedule moved = schedule;
  ForEachField(moved, [&](std::string_view, auto& field) {
    const auto original = field;
    for (const auto value : Moves(original)) {
      field = value;
      found.push_back(moved);
    }
    field = original;
  });
  std::set<std::string> seen = {ToString(schedule)};
  std::erase_if(found, [&](const Schedule& candidate) {
    const RegisterTile* tile = candidate.tile();
    const bool spills =
        tile != nullptr && (tile->rows * tile->columns.count >= target.isa.vector_registers ||
                            tile->columns.lanes > schedule.tile()->columns.lanes);
    return spills || FindFault(nest, candidate, target, packing) ||
           !seen.insert(ToString(candidate)).second;
  });
  return found;
}

}  // namespace sylvite
