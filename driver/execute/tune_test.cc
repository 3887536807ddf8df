#include "driver/execute/tune.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace sylvite {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

// A made-up model whose kernels' schedules are the numbers from 0 to 5.
class Tuning : public testing::Test {
 protected:
  using Numbers = std::map<std::string, int>;

  static Numbers NumbersOf(const ScheduleEntries& entries) {
    Numbers numbers;
    for (const auto& [kernel, entry] : entries) numbers[kernel] = std::stoi(entry.schedule);
    return numbers;
  }

  Candidate Build(const ScheduleEntries& entries) {
    Numbers numbers = NumbersOf(entries);
    Candidate candidate;
    for (const std::string kernel : {"hot", "warm", "cold"}) {
      const int number = numbers[kernel];
      candidate.steps.push_back(
          {.method = std::to_string(number), .kernel = kernel, .neighbours = [number] {
             return std::vector{std::to_string(std::min(number + 1, 5))};
           }});
    }
    candidate.output_bytes = output(numbers);
    candidate.measure = [this, numbers] { return times(numbers); };
    return candidate;
  }

  Numbers Search(int rounds = 100) {
    return NumbersOf(
        Tune({}, {.build = [&](const ScheduleEntries& entries) { return Build(entries); },
                  .go_on = [&](const TuneProgress&) { return rounds-- > 0; },
                  .keep = [&](const ScheduleEntries& entries) { kept = NumbersOf(entries); }})
            .value_or(ScheduleEntries()));
  }

  // The best are 3, 1 and 2.
  static std::vector<double> Valleys(Numbers n) {
    return {100.0 + 20 * std::abs(n["hot"] - 3), 30.0 + 10 * std::abs(n["warm"] - 1),
            0.01 * (1 + std::abs(n["cold"] - 2))};
  }

  std::function<std::vector<double>(Numbers)> times = Valleys;
  std::function<std::string(Numbers)> output = [](const Numbers&) { return "same"; };
  Numbers kept;
};

TEST_F(Tuning, ClimbsToTheBestOfEachKernelThatMatters) {
  EXPECT_THAT(Search(), ElementsAre(Pair("hot", 3), Pair("warm", 1)));
}

TEST_F(Tuning, EachGainIsSavedAtOnce) {
  Search(/*rounds=*/1);
  EXPECT_THAT(kept, ElementsAre(Pair("hot", 1), Pair("warm", 1)));
}

TEST_F(Tuning, AGainThatDoesNotRepeatIsDropped) {
  int lucky_runs = 2;
  times = [&](Numbers n) {
    return std::vector{n["hot"] > 0 && lucky_runs-- > 0 ? 50.0 : 100, 0.0, 0.0};
  };
  EXPECT_THAT(Search(), IsEmpty());
  EXPECT_THAT(kept, IsEmpty());
}

TEST_F(Tuning, AGainThatChangesTheBitsIsDropped) {
  output = [](Numbers n) { return n["hot"] < 3 ? "same" : "other"; };
  EXPECT_THAT(Search(), ElementsAre(Pair("hot", 2), Pair("warm", 1)));
}

TEST_F(Tuning, GainsThatAnotherKernelPaysForAreGivenBack) {
  times = [](Numbers n) { return std::vector{100.0 - 5 * n["hot"], 100.0 + 5.5 * n["hot"], 0.0}; };
  EXPECT_THAT(Search(), IsEmpty());
}

}  // namespace
}  // namespace sylvite
