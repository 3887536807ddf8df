#include "driver/execute/tune.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "driver/execute/profile.h"

namespace sylvite {
namespace {

// Each costs a kernel's compilation, and the rest of a round is shared.
constexpr size_t kChangesPerRound = 6;
// Of the model's time. Below it, no gain would show.
constexpr double kLeastShare = 0.004;
// Smaller differences come and go with the placement of code and data.
constexpr double kLeastGain = 1.03;
constexpr int kConfirmations = 2;
constexpr int kFinalComparisons = 3;

// By kernel. The routines share the empty name.
using Costs = std::map<std::string, double>;

Costs Measure(const Candidate& candidate) {
  const std::vector<double> times = candidate.measure();
  Costs costs;
  for (size_t i = 0; i < times.size(); ++i) costs[candidate.steps[i].kernel] += times[i];
  return costs;
}

double Total(const Costs& costs) {
  return std::accumulate(costs.begin(), costs.end(), 0.0,
                         [](double sum, const auto& cost) { return sum + cost.second; });
}

// Noise only ever adds time, so the least that was seen is the best estimate.
void KeepLeast(Costs& least, const Costs& seen) {
  for (const auto& [kernel, cost] : seen) {
    double& known = least.try_emplace(kernel, cost).first->second;
    known = std::min(known, cost);
  }
}

class Search {
 public:
  Search(const ScheduleEntries& start, const TuneHooks& hooks)
      : hooks_(hooks),
        first_(hooks.build(start)),
        entries_(start),
        best_(first_),
        costs_(Measure(best_)) {}

  std::optional<ScheduleEntries> Run() {
    while (hooks_.go_on(progress_)) {
      ScheduleEntries changes = Propose();
      if (changes.empty()) break;
      progress_.tried += static_cast<int>(changes.size());
      Try(std::move(changes));
    }
    return progress_.kept > 0 && IsFasterOverall() ? std::optional(entries_) : std::nullopt;
  }

 private:
  // One new schedule for each of the kernels that promise most: the hot, and the little explored.
  ScheduleEntries Propose() {
    std::multimap<double, size_t, std::greater<>> promising;
    std::set<std::string> seen = {""};
    for (size_t i = 0; i < best_.steps.size(); ++i) {
      const Step& step = best_.steps[i];
      const double share = costs_.at(step.kernel) / Total(costs_);
      if (!seen.insert(step.kernel).second || !(share >= kLeastShare)) continue;
      tried_[step.kernel].insert(step.method);
      promising.emplace(share / static_cast<double>(tried_[step.kernel].size() + 8), i);
    }
    ScheduleEntries changes;
    for (const auto& [promise, index] : promising) {
      if (changes.size() == kChangesPerRound) break;
      const Step& step = best_.steps[index];
      for (const std::string& method : step.neighbours()) {
        if (!tried_[step.kernel].insert(method).second) continue;
        changes[step.kernel] = EntryFor(step, static_cast<int64_t>(index));
        changes[step.kernel].schedule = method;
        break;
      }
    }
    return changes;
  }

  ScheduleEntries With(ScheduleEntries changes) const {
    changes.insert(entries_.begin(), entries_.end());
    return changes;
  }

  // Drops the changes that do not win, time after time. A gain is taken only from a build that has
  // just the winners.
  void Try(ScheduleEntries changes) {
    while (!changes.empty()) {
      const size_t count = changes.size();
      const Candidate challenger = hooks_.build(With(changes));
      if (challenger.output_bytes != first_.output_bytes) return;
      Costs least;
      for (int turn = 0; turn <= kConfirmations && changes.size() == count; ++turn) {
        if (turn > 0) KeepLeast(costs_, Measure(best_));
        const Costs seen = Measure(challenger);
        KeepLeast(least, seen);
        std::erase_if(changes, [&](const auto& change) {
          return seen.at(change.first) * kLeastGain > costs_.at(change.first);
        });
      }
      if (changes.size() == count) return Accept(changes, challenger, least);
    }
  }

  void Accept(const ScheduleEntries& changes, const Candidate& winner, const Costs& least) {
    // A kernel can gain by leaving the caches worse for the next.
    if (Total(least) > Total(costs_) * kLeastGain) return;
    const double before = Total(costs_);
    for (const auto& [kernel, entry] : changes) costs_[kernel] = least.at(kernel);
    progress_.speedup *= before / Total(costs_);
    progress_.kept += static_cast<int>(changes.size());
    entries_ = With(changes);
    best_ = winner;
    hooks_.keep(entries_);
  }

  bool IsFasterOverall() const {
    Costs before;
    Costs after;
    for (int turn = 0; turn < kFinalComparisons; ++turn) {
      KeepLeast(before, Measure(first_));
      KeepLeast(after, Measure(best_));
    }
    return Total(after) < Total(before);
  }

  const TuneHooks& hooks_;
  const Candidate first_;
  ScheduleEntries entries_;
  Candidate best_;
  Costs costs_;
  std::map<std::string, std::set<std::string>> tried_;
  TuneProgress progress_;
};

}  // namespace

std::optional<ScheduleEntries> Tune(const ScheduleEntries& start, const TuneHooks& hooks) {
  return Search(start, hooks).Run();
}

}  // namespace sylvite
