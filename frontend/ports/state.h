#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "frontend/file/model.h"
#include "frontend/ports/options.h"
#include "ir/builder.h"
#include "ir/cursor.h"
#include "ir/graph.h"

namespace sylvite {

// --state. All of these throw UserError.

// Gives each pair by its names. A * in an input's stands for any text, and each * in the output's
// for the same text in turn.
std::map<std::string, std::string> ExpandStatePatterns(const ModelGraph& graph,
                                                       const ImportOptions& options);

// The dimensions of states that need no --dim: those that the imported graph allows one value, such
// as the size of a head, and an unbounded batch of a cache, which is 1.
std::map<std::string, Interval> InferStateDimensions(const Graph& graph,
                                                     const ImportOptions& options);

// Makes outputs the next values of inputs. An input with a dynamic extent becomes a buffer with
// room for its bound, and its length becomes one more state.
class StateBinder {
 public:
  StateBinder(Graph& graph, Builder& b);

  void Bind(const std::string& input, const std::string& output);
  // Comes after all the pairs.
  void AddLengths();

 private:
  void BindGrowing(size_t input, size_t output, int axis);

  Graph& graph_;
  Builder& b_;
  Cursor top_;
  std::map<Dim, Dim, DimOrder> next_lengths_;  // By the dimension that grows.
};

}  // namespace sylvite
