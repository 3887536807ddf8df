#pragma once

// What default schedules are made from.

#include <algorithm>
#include <cstdint>

#include "schedule/nest.h"
#include "schedule/settings.h"
#include "schedule/thrift.h"
#include "targets/target.h"

namespace sylvite {

// The lanes of a register of bytes, on the widest target.
inline constexpr int kMostLanes = 64;

// The extent if it is static, and otherwise the one to plan for.
int64_t Typical(const Dim& extent);
// The steps that cover `extent`. At run time, half of a last step is wasted on average.
double Steps(const Dim& extent, int step);
// The typical extent, clamped to 1..limit.
int AtMost(int limit, const Dim& extent);
// Up to `count` vectors, narrowed to fit a static extent that is short.
Vectors Fit(int lanes, int count, const Dim& extent);

// How many positions of an axis of that extent a block spans, when it is transposed in registers.
int BlockSide(int lanes, int64_t extent);

// The instruction that adds one product at a time, with that access as its right operand.
const Dot& SingleDot(const Nest& nest, int right, const Isa& isa);

// One kernel on one target.
struct Sizing {
  // Those of one vector of the kernel's widest type, or of the one that it adds up or compares.
  int Lanes() const;
  // The same, or those of several registers where that hides the wait for a long chain.
  int WideLanes() const;
  // Whether the core would wait for each vector's long chain of operations before the next one's.
  bool HasLongChain() const;
  // If each lane reads another cache line of some operand, the axis along which that operand lies
  // in memory. Otherwise 0.
  int TransposedAxis() const;

  const Nest& nest;
  const Isa& isa;
  const Core& core;
  Thrift thrift;
};

}  // namespace sylvite
