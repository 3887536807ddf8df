#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "ir/tensor.h"

namespace sylvite {

// For floats. The defaults are those of ONNX's backend tests.
struct Tolerance {
  // Each element must satisfy |got - want| <= atol + rtol * |want|.
  double rtol = 1e-3;
  double atol = 1e-7;
  // The whole must satisfy norm(got - want) <= l2 * norm(want).
  std::optional<double> l2;
  // This share of the greatest finite |want| adds to `atol`. Integers of 8 bits may differ by it
  // too.
  double of_peak = 0;
};

// Says where the two first differ, if they do. Types, shapes, integers, infinities and the places
// of NaNs must be equal.
std::optional<std::string> FindDifference(const Tensor& got, const Tensor& want,
                                          const Tolerance& tolerance);

// Of two tensors of numbers with one type, over the elements that are finite in `want`.
struct Deviation {
  double greatest = 0;  // Of |got - want|.
  double of_norm = 0;   // norm(got - want) / norm(want).
  double peak = 0;      // The greatest |want|.
};
Deviation MeasureDeviation(const Tensor& got, const Tensor& want);

// One element, in the fewest digits that identify it.
std::string ElementText(const Tensor& tensor, int64_t index);

}  // namespace sylvite
