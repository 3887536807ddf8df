#include "schedule/design.h"

#include <algorithm>
#include <concepts>
#include <set>

#include "support/error.h"

namespace sylvite {
namespace {

template <size_t kIndex = 0>
Family Arrange(NestBuilder& builder) {
  if constexpr (kIndex == std::variant_size_v<Family>) {
    throw InternalError("no family takes a kernel");
  } else {
    auto family = std::variant_alternative_t<kIndex, Family>::Arrange(builder.Leader(), builder);
    return family ? Family(*std::move(family)) : Arrange<kIndex + 1>(builder);
  }
}

// The outermost loop that divides evenly enough, or else the longest. An outer extent known only
// at run time is most often a batch of 1, so it comes last.
int ChooseTaskLoop(const std::vector<Dim>& loops) {
  auto merit = [](const Dim& trips) -> int64_t {
    const auto known = trips.constant();
    return !known ? 3 : *known % 4 == 0 ? 16 : std::min<int64_t>(*known, 16);
  };
  int best = 0;
  for (int i = 1; i < std::ssize(loops); ++i) {
    const bool wins_ties = loops[i].constant().has_value();
    if (merit(loops[i]) + (wins_ties ? 1 : 0) > merit(loops[best])) best = i;
  }
  return best;
}

}  // namespace

Design::Design(const Region& region, const Target& target) : target_(&target) {
  NestBuilder builder(region, target.isa.dots);
  family = Arrange(builder);
  nest = std::move(builder.nest);
}

TiledProduct* Design::product() {
  const auto as_product = []<typename F>(F& each) -> TiledProduct* {
    if constexpr (std::derived_from<F, TiledProduct>) return &each;
    return nullptr;
  };
  return std::visit(as_product, family);
}

const Dot& Design::dot() const {
  const auto dot_of = [&](const auto& each) {
    if constexpr (requires { each.dot; }) return each.dot;
    return &target_->isa.float_dot();
  };
  return *std::visit(dot_of, family);
}

void Design::ChooseDefault(const Thrift& thrift) {
  std::visit([&](auto& each) { each.Default({nest, target_->isa, target_->core, thrift}); },
             family);
  const Footprint footprint = Measure();
  task_loop = footprint.best_task_loop.value_or(ChooseTaskLoop(footprint.outer_loops));
}

void Design::Amend(std::string_view text) {
  sylvite::Amend(Fields(), text);
  Check();
}

std::string Design::Text() { return ToString(Fields()); }

std::vector<std::string> Design::Neighbours() {
  TiledProduct* tiled = product();
  const RegisterTile start = tiled != nullptr ? tiled->tile : RegisterTile();
  std::set<std::string> seen = {Text()};
  std::vector<std::string> found;
  const auto consider = [&] {
    const RegisterTile tile = tiled != nullptr ? tiled->tile : start;
    const bool spills = tile.rows * tile.columns.count >= target_->isa.vector_registers ||
                        tile.columns.lanes > start.columns.lanes;
    if (spills || !seen.insert(Text()).second) return;
    try {
      Check();
      found.push_back(Text());
    } catch (const UserError&) {
      // The move is not legal.
    }
  };
  // First come tiles of other proportions, with about as many sums.
  for (const int count : {start.columns.count + 1, start.columns.count - 1}) {
    if (tiled == nullptr || count == 0) continue;
    tiled->tile.columns.count = count;
    tiled->tile.rows = (start.rows * start.columns.count + count / 2) / count;
    consider();
    tiled->tile = start;
  }
  ForEachMove(Fields(), consider);
  return found;
}

Footprint Design::Measure() const {
  return std::visit([&](const auto& each) { return each.Measure(nest); }, family);
}

Settings Design::Fields() {
  Settings settings = std::visit([](auto& each) { return each.Fields(); }, family);
  settings.list.push_back({"task_loop", &task_loop});
  return settings;
}

void Design::Check() const {
  std::visit([&](const auto& each) { each.Check({nest, target_->isa}); }, family);
  Limits::Within("task_loop", task_loop, 0, std::ssize(Measure().outer_loops) - 1);
}

}  // namespace sylvite
