#include "driver/report/text.h"

#include <format>
#include <ranges>

#include "support/quote.h"

namespace sylvite {

std::string ByteText(int64_t bytes) {
  const auto size = static_cast<double>(bytes);
  if (bytes < 1000) return std::format("{} B", bytes);
  if (bytes < 1000'000) return std::format("{:.1f} kB", size / 1e3);
  return std::format("{:.1f} MB", size / 1e6);
}

std::string WorkspaceText(const MemoryUse& memory) {
  if (memory.workspace_bound) {
    const bool is_exact = (memory.tensor_bytes + memory.scratch_bytes).constant().has_value();
    return (is_exact ? "" : "at most ") + ByteText(*memory.workspace_bound);
  }
  return memory.depends_on_data ? "depends on the inputs' values"
                                : "depends on the dynamic dimensions; bound them with --dim";
}

std::string PrefixLines(std::string_view prefix, std::string_view text) {
  std::string lines;
  for (auto line : std::views::split(text, '\n')) {
    lines += std::format("{}{}\n", prefix, Escape({line.begin(), line.end()}));
  }
  return lines;
}

}  // namespace sylvite
