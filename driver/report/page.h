#pragma once

// The page of `inspect --html`.

#include <string>
#include <utility>
#include <vector>

#include "driver/report/outline.h"

namespace sylvite {

// Each is a label and its text.
using Facts = std::vector<std::pair<std::string, std::string>>;

// It has no script and loads nothing. An outline with no steps adds nothing to the facts.
std::string MakePage(const std::string& title, const Facts& facts, const Outline& outline);

}  // namespace sylvite
