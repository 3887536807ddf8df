#include <algorithm>
#include <charconv>
#include <format>
#include <set>
#include <sstream>

#include "schedule/settings.h"
#include "support/error.h"
#include "support/quote.h"

namespace sylvite {
namespace {

std::string Spell(int number) { return std::to_string(number); }
std::string Spell(bool flag) { return flag ? "yes" : "no"; }
std::string Spell(Vectors vectors) { return std::format("{}x{}", vectors.count, vectors.lanes); }

std::string Spell(const Setting& setting) {
  return std::format("{}={}", setting.name,
                     std::visit([](auto* value) { return Spell(*value); }, setting.value));
}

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

std::vector<bool> Moves(bool flag) { return {!flag}; }

std::vector<int> Moves(int number) {
  if (number == 0) return {1, 8};
  if (number > 8) return {number * 2, number / 2, 0};
  return {number * 2, number / 2, number + 1, number - 1};
}

std::vector<Vectors> Moves(Vectors vectors) {
  const auto [lanes, count] = vectors;
  return {{lanes, count * 2}, {lanes, count + 1}, {lanes, count - 1}, {lanes * 2, count}};
}

}  // namespace

std::string ToString(const Settings& settings) {
  std::string text(settings.family);
  for (const Setting& setting : settings.list) text += " " + Spell(setting);
  return text;
}

void Amend(const Settings& settings, std::string_view text) {
  std::istringstream words{std::string(text)};
  std::string word;
  if (words >> word; word != settings.family) {
    throw UserError("this kernel's family is {}, not {}", settings.family, Quote(word));
  }
  std::set<std::string> seen;
  while (words >> word) {
    const std::string given = word.substr(0, word.find('='));
    if (!seen.insert(given).second) throw UserError("{} is given twice", Quote(given));
    const auto setting = std::ranges::find(settings.list, given, &Setting::name);
    if (setting == settings.list.end()) {
      std::string names;
      for (const Setting& each : settings.list) names += std::format(" {}", each.name);
      throw UserError("{} is not a setting of {}, which has{}", Quote(given), settings.family,
                      names);
    }
    const std::string example = Spell(*setting);
    const auto read = [&](auto* value) { return Read(word.substr(given.size() + 1), *value); };
    if (word == given || !std::visit(read, setting->value)) {
      throw UserError("{} is not of the form {}", Quote(word), example);
    }
  }
}

void ForEachMove(const Settings& settings, const std::function<void()>& visit) {
  const auto move = [&](auto* field) {
    const auto original = *field;
    for (const auto value : Moves(original)) {
      *field = value;
      visit();
    }
    *field = original;
  };
  for (const Setting& setting : settings.list) std::visit(move, setting.value);
}

}  // namespace sylvite
