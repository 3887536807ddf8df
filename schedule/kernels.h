#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ir/graph.h"
#include "schedule/schedule_file.h"
#include "schedule/thrift.h"
#include "targets/target.h"

namespace sylvite {

// One distinct kernel, still to be compiled.
struct KernelJob {
  // Holds a hash of `description`, so within one build of the compiler it can key a cache.
  std::string symbol;
  // The target, the schedule and the group's IR: everything that the code depends on.
  std::string description;
  // Runs Halide, and gives LLVM bitcode for targets/llvm/kernel_object.h. Halide has global state
  // and can abort, so call this in a process of its own.
  std::function<std::string()> emit_bitcode;
};

// What a profile or the tuner knows of one Call.
struct KernelUse {
  std::string id;  // A hash of the group's IR, by which a schedule file names it.
  std::string schedule;
  std::function<std::vector<std::string>()> neighbours;  // Other schedules worth a try.
  Type result;
  std::vector<std::string> origins;
  Dim multiply_adds;
  Dim elements;  // That it writes.
  Dim bytes;     // That it reads or writes, each counted once.
};

struct ScheduledGraph {
  Graph graph;
  std::vector<KernelJob> jobs;
  std::vector<KernelUse> uses;  // One for each Call, in order.
};

// Chooses an algorithm and a schedule for each Kernel of a graph that has been through RunPasses,
// packs its constant weights, and puts a Call in its place. Equal kernels share a job. Throws
// UserError if one of `chosen` is not legal for its kernel.
ScheduledGraph ScheduleKernels(const Graph& graph, const Target& target,
                               const ScheduleEntries& chosen = {}, const Thrift& thrift = {});

}  // namespace sylvite
