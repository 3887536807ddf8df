#pragma once

#include <string>

namespace sylvite {

// What docs/operators.md should hold, by the operator table, the schemas and the known failures.
std::string MakeOperatorsPage();

}  // namespace sylvite
