#pragma once

// A schedule is plain data and cannot change a result. It lists its settings once, and its text and
// the tuner's moves follow from that list.

#include <functional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace sylvite {

// A step along the innermost axis: so many vectors of so many lanes. One lane means scalar code.
struct Vectors {
  int lanes = 1;
  int count = 1;
  int width() const { return lanes * count; }
};

struct Setting {
  std::string_view name;
  std::variant<int*, bool*, Vectors*> value;
};

struct Settings {
  std::string_view family;
  std::vector<Setting> list;
};

// One line: the family, and then each setting as NAME=VALUE.
std::string ToString(const Settings& settings);

// Changes the settings that such a line gives. Throws UserError if it is malformed, or is for
// another family.
void Amend(const Settings& settings, std::string_view text);

// Gives each setting in turn a few values near its own, and calls `visit` for each.
void ForEachMove(const Settings& settings, const std::function<void()>& visit);

}  // namespace sylvite
