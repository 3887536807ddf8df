#pragma once

// Where a model's results depart from the expected ones.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "driver/commands/commands.h"
#include "driver/data/compare.h"
#include "driver/data/values.h"
#include "targets/target.h"

namespace sylvite {

// Says where the two first differ, if they do.
std::optional<std::string> CompareValues(const NamedValue& got, const NamedValue& want,
                                         const Slot& slot, const Tolerance& tolerance);

// One call of a model, as `arguments` name and compile it.
struct Trial {
  const Arguments& arguments;
  const ImportedModel& model;  // Its graph is not used.
  const Target& target;
  const std::vector<NamedValue>& inputs;
};

// Any values of the main graph. They are the outputs of a second library, so that the first is the
// one that would ship.
std::vector<NamedValue> ComputeValues(const Trial& trial, const std::vector<std::string>& names);

// Names the first node whose result is not the one among `expected`, if there is one.
std::optional<std::string> FindDeparture(const Trial& trial, std::map<std::string, Tensor> expected,
                                         const Tolerance& tolerance);

}  // namespace sylvite
