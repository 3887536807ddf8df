// Any text is refused, or is a file that prints back, and whose schedules each family of kernels
// takes or refuses.

#include "schedule/schedule_file.h"

#include "ir/passes/passes.h"
#include "ir/text.h"
#include "schedule/kernels.h"
#include "support/error.h"
#include "targets/target.h"

namespace sylvite {
namespace {

constexpr std::string_view kEachFamily = R"(
  graph(%x: f32[1,6,w,16]) {
    %tiles = constant value=f32[4,4,16,16]{1}
    %taps = constant value=f32[3,3,1,16]{1}
    %dense = constant value=f32[1,1,16,9]{1}
    %a = winograd(%x, %tiles) strides=[1,1] dilations=[1,1] before=[1,1] extents=[6,w]
        taps=f32[3,3,16,16]{1}
    %b = conv(%x, %taps) strides=[1,1] dilations=[1,1] before=[1,1] extents=[6,w] groups=16
    %c = conv(%x, %dense) strides=[1,1] dilations=[1,1] before=[0,0] extents=[6,w] groups=1
    %d = reduce(%x) combine=add axis=3
    %e = transpose(%x) order=[0,3,1,2]
    return %a, %b, %c, %d, %e
  })";

// A fuzzer would never guess a kernel's name, so the schedule goes to the one of its family.
void Apply(const ScheduleEntry& entry, const Target& target) {
  static const Graph graph = RunPasses(Parse(kEachFamily));
  static const std::vector<KernelUse> kernels = ScheduleKernels(graph, AllTargets()[0]).uses;
  for (const KernelUse& kernel : kernels) {
    if (entry.schedule.starts_with(kernel.schedule.substr(0, kernel.schedule.find(' ')))) {
      ScheduleKernels(graph, target, {{kernel.id, entry}});
    }
  }
}

}  // namespace
}  // namespace sylvite

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace sylvite;
  ScheduleFile file;
  try {
    file = ParseScheduleFile({data, size}, "file");
    for (const auto& [target, entries] : file) {
      if (!entries.empty()) Apply(entries.begin()->second, *FindTarget(target));
    }
  } catch (const UserError&) {
    return 0;
  }
  Ensure(ParseScheduleFile(PrintScheduleFile(file), "file").size() == file.size(),
         "the file does not parse back");
  return 0;
}
