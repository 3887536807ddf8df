#pragma once

// The search for better schedules. It times kernels where they stand in the whole model, since
// what is in the caches decides much, and so can try a change to each of several in one build.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "driver/compiled_model.h"
#include "schedule/schedule_file.h"

namespace sylvite {

// The model, built with some schedules.
struct Candidate {
  std::vector<Step> steps;
  std::string output_bytes;
  // Runs it, and gives the time of each step.
  std::function<std::vector<double>()> measure;
};

struct TuneProgress {
  int tried = 0;  // Schedules, so far.
  int kept = 0;
  double speedup = 1;  // Of the whole, as the kept gains add up.
};

struct TuneHooks {
  std::function<Candidate(const ScheduleEntries&)> build;
  // Asked before each round.
  std::function<bool(const TuneProgress&)> go_on;
  // Given each improvement as it is confirmed.
  std::function<void(const ScheduleEntries&)> keep;
};

// Climbs from `start` until `go_on` says no or nothing is left to try. There is no result
// unless, in a last comparison of the whole model, the best is faster than `start`.
std::optional<ScheduleEntries> Tune(const ScheduleEntries& start, const TuneHooks& hooks);

}  // namespace sylvite
