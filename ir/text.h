#pragma once

// The text form of a graph:
//
//   symbols n, s=1..512      # A symbol that is not listed, or has no range, is 0..kMaxDim.
//   port_symbols s=0..4096   # The ranges that differ in the ports and preconditions.
//   require lhs=s relation=at_most rhs=512 failure=bad_argument message="too long" "origin"
//   graph(%0: f32[n,s] as "x", %1: bool[] as "flag") {
//     %2 = constant value=f32[1,1]{0.5} : f32[1,1]
//     %3 = broadcast(%2) shape=[n,s] : f32[n,s]
//     %4 = if(%1) results=[f32[n,s]] : f32[n,s] "origin" {
//       %5 = map(%0, %3) fn=add : f32[n,s] "origin"
//       return %5
//     } {
//       return %0
//     }
//     return %4 as "y" [n,s]
//   }
//
// Attributes are named as in each op's Fields. A Dim is made of + - * / min(a,b) max(a,b), and its
// division floors. A region's parameters stand before its brace: (%x: f32[n], %y: i64[]) {.
// After a port's name comes its shape, or ? if it has none, and perhaps role=layout or
// next_state="output". A large constant is a string of bytes in hexadecimal, in place of the
// braces.
//
// Text written by hand can be briefer. Values may have any names, and result types, origins,
// messages and failures may be left out. One element fills a whole constant. A port takes its
// value's name and shape:
//
//   graph(%x: f32[n,4]) {
//     %twos = constant value=f32[4,3]{2}
//     %y = matmul(%x, %twos)
//     return %y
//   }

#include <string>
#include <string_view>

#include "ir/graph.h"

namespace sylvite {

struct PrintOptions {
  bool origins = true;
  // If false, a constant of more than a few elements shows only its type, and cannot be parsed.
  bool large_constants = true;
  bool optional_attributes = true;
};

// The text form. Values are numbered in order, so equal graphs give equal text.
std::string Print(const Graph& graph, const PrintOptions& options = {});

// Reads what Print writes, to the bit. Throws UserError with the line at fault.
Graph Parse(std::string_view text);

}  // namespace sylvite
