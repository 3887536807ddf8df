#include "schedule/settings.h"

#include <charconv>
#include <format>
#include <set>
#include <sstream>

#include "support/error.h"
#include "support/quote.h"

namespace sylvite {
namespace {

std::string Spell(int number) { return std::to_string(number); }
std::string Spell(bool flag) { return flag ? "yes" : "no"; }
std::string Spell(Vectors vectors) { return std::format("{}x{}", vectors.count, vectors.lanes); }

// Each gives whether the text is well formed.

bool Read(std::string_view text, int& number) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end();
}

bool Read(std::string_view text, bool& flag) {
  flag = text == "yes";
  return flag || text == "no";
}

bool Read(std::string_view text, Vectors& vectors) {
  const size_t times = text.find('x');
  return times != std::string_view::npos && Read(text.substr(0, times), vectors.count) &&
         Read(text.substr(times + 1), vectors.lanes);
}

std::string_view FamilyOf(const Schedule& schedule) {
  return std::visit([](const auto& s) { return s.kName; }, schedule.family);
}

}  // namespace

std::string ToString(const Schedule& schedule) {
  std::string text(FamilyOf(schedule));
  ForEachField(schedule, [&](std::string_view name, const auto& value) {
    text += std::format(" {}={}", name, Spell(value));
  });
  return text;
}

Schedule Amend(Schedule schedule, std::string_view text) {
  std::istringstream words{std::string(text)};
  std::string word;
  if (words >> word; word != FamilyOf(schedule)) {
    throw UserError("this kernel's family is {}, not {}", FamilyOf(schedule), Quote(word));
  }
  std::set<std::string> seen;
  while (words >> word) {
    const std::string given = word.substr(0, word.find('='));
    if (!seen.insert(given).second) throw UserError("{} is given twice", Quote(given));
    std::string names;
    bool found = false;
    ForEachField(schedule, [&](std::string_view name, auto& value) {
      names += std::format(" {}", name);
      if (name != given) return;
      found = true;
      const std::string example = Spell(value);
      if (word == given || !Read(word.substr(given.size() + 1), value)) {
        throw UserError("{} is not of the form {}={}", Quote(word), name, example);
      }
    });
    if (!found)
      throw UserError("{} is not a setting of {}, which has{}", Quote(given), FamilyOf(schedule),
                      names);
  }
  return schedule;
}

}  // namespace sylvite
