#pragma once

// Compares compiled code with the evaluator, bit for bit, between guard pages.

#include <gtest/gtest.h>

#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "ir/graph.h"
#include "schedule/schedule_file.h"
#include "targets/target.h"

namespace sylvite {

using Extents = std::map<std::string, int64_t>;

// The rows that this machine can run, and AVX-512's schedules compiled for AVX2 if it lacks that.
std::vector<const Target*> TestedTargets();
// The microcontrollers and 32-bit NEON, which those leave out. Tests on them avoid denormals.
std::vector<const Target*> SmallTargets();
std::string TargetTestName(const testing::TestParamInfo<const Target*>& info);

class DifferentialTest : public testing::TestWithParam<const Target*> {
 protected:
  // The f32 lanes that the target's schedules work with.
  int64_t lanes() const;

  // Graphs are in the IR's text form. Inputs are seeded, and one named "weights..." becomes a
  // seeded constant. One with "special" in its name also holds NaN, infinities, zeros and extremes.
  // An integer whose name ends in "bits" takes any value of up to 32 bits.

  // Compiles once with the symbols left dynamic. Each in turn takes the values 0, 1 and those
  // around the vector width, as far as its range allows, while the rest take seeded ones.
  void CheckDynamic(std::string_view text);
  // Compiles with every symbol fixed.
  void CheckStatic(std::string_view text, const Extents& extents = {});
  // Compiles with the symbols that `fixed` names fixed, and runs at each of `runs`. Each
  // schedule is first taken `moves` seeded steps from its default, as the tuner would take it. If
  // there is a schedule `to`, a step leads there.
  void Check(std::string_view text, const Extents& fixed, const std::vector<Extents>& runs,
             int moves = 0, std::string_view to = {});

  Graph Load(std::string_view text, const Extents& fixed, uint32_t seed) const;

  Target target_ = *GetParam();  // A test may change it.

 private:
  ScheduleEntries Wander(const Graph& graph, int moves, std::string_view to);

  std::mt19937 random_{20261225};
};

#define SYLVITE_ON_EACH_TARGET(Suite) \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::ValuesIn(TestedTargets()), TargetTestName)

}  // namespace sylvite
