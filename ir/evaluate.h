#pragma once

// The plain evaluator: it folds constants and is the tests' oracle. It never runs a user's
// inference.

#include <stdexcept>
#include <string>
#include <vector>

#include "ir/graph.h"

namespace sylvite {

// A check failed, where compiled code would return a status.
struct CheckFailed : std::runtime_error {
  CheckFailed(Failure failure, const std::string& message)
      : std::runtime_error(message), failure(failure) {}
  Failure failure;
};

// Takes the symbols' values from the inputs' shapes. Runs every op but Call.
std::vector<Tensor> Evaluate(const Graph& graph, const std::vector<Tensor>& inputs);

// Runs one op that has one result, no region and no symbol among its attributes.
Tensor EvaluateOp(const Op& op, const std::vector<Tensor>& inputs);

// Calls the very function that compiled code does. No symbol may be among the attributes.
std::vector<Tensor> EvaluateRoutine(const Routine& op, const std::vector<Tensor>& inputs);

}  // namespace sylvite
