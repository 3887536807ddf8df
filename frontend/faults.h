#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ir/builder.h"
#include "support/error.h"

namespace sylvite {

// What stops a graph from compiling, a line each. Each line starts with the part at fault.
using Faults = std::vector<std::string>;

// Carries a subgraph's faults out through the importer of the node that holds it. It has none if
// the subgraph only uses a value that was lost to an earlier fault.
class SubgraphError : public UserError {
 public:
  explicit SubgraphError(Faults faults)
      : UserError("{}", faults.empty() ? "" : faults[0]), faults_(std::move(faults)) {}

  const Faults& faults() const { return faults_; }

 private:
  Faults faults_;
};

// The model may be sound, and is only beyond what Sylvite can compile. So in a live arm of an If
// this stays a fault, where another UserError shows that the arm cannot be taken.
class Unsupported : public UserError {
 public:
  using UserError::UserError;
};

// An importer needs the length of a list, such as `axes`, that is dynamic. It is the last extent of
// an input. GraphWalk catches this, and imports the node once for each length.
class UnknownLength : public Unsupported {
 public:
  UnknownLength(Dim length, std::string_view what)
      : Unsupported("the length of {} must be known when compiling", what),
        length(std::move(length)) {}

  Dim length;
};

// Does `work` on behalf of one part of the model, and notes its faults if it has any.
void Blame(const std::string& origin, Builder& builder, Faults& faults,
           const std::function<void()>& work);

}  // namespace sylvite
