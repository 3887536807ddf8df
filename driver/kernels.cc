#include "driver/kernels.h"

#include <filesystem>

#include "driver/kernel_cache.h"
#include "driver/workers.h"
#include "support/error.h"
#include "support/files.h"
#include "targets/llvm/kernel_object.h"

namespace sylvite {
namespace {

// Says where the job's description is, for a bug report.
std::string SaveDescription(const KernelJob& job) {
  try {
    if (!CacheFolder().empty()) {
      const std::filesystem::path path = CacheFolder() / "crashes" / (job.symbol + ".txt");
      WriteFiles({{path, job.description}});
      return "The kernel is described in " + path.string();
    }
  } catch (const UserError&) {
    // The crash is the error to report.
  }
  return "The kernel is:\n" + job.description;
}

}  // namespace

std::vector<MachineCode> CompileKernels(const std::vector<KernelJob>& jobs, const Target& target,
                                        CodeFormat format, const Progress& progress) {
  const KernelCache cache;
  const bool cached = format == CodeFormat::kObject;
  std::vector<MachineCode> kernels(jobs.size());
  std::vector<size_t> missing;
  for (size_t i = 0; i < jobs.size(); ++i) {
    if (auto code = cached ? cache.Find(jobs[i].symbol) : std::nullopt) {
      kernels[i] = std::move(*code);
    } else {
      missing.push_back(i);
    }
  }

  size_t done = 0;
  const auto compile = [&](size_t i) {
    const KernelJob& job = jobs[missing[i]];
    return Pack(job.symbol, CompileKernel(job.emit_bitcode(), job.symbol, target, format));
  };
  RunInWorkers(missing.size(), compile, [&](size_t i, const WorkResult& result) {
    const KernelJob& job = jobs[missing[i]];
    auto code = result.succeeded ? Unpack(job.symbol, result.bytes) : std::nullopt;
    if (!code) {
      throw InternalError("compiling {} failed: {}\n{}", job.symbol,
                          result.succeeded ? "its code was cut short" : result.bytes,
                          SaveDescription(job));
    }
    if (cached) cache.Store(job.symbol, *code);
    kernels[missing[i]] = std::move(*code);
    progress.Show(std::format("compiling kernels: {} of {}", ++done, missing.size()));
  });
  return kernels;
}

}  // namespace sylvite
