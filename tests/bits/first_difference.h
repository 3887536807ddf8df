#pragma once

#include <format>
#include <string>

#include "ir/tensor.h"

namespace sylvite {

// Says where two tensors first differ in their bits. All NaNs count as equal.
inline std::string FirstDifference(const Tensor& got, const Tensor& want) {
  if (got.type() != want.type()) return ToString(got.type()) + " for " + ToString(want.type());
  for (int64_t i = 0; i < got.count(); ++i) {
    if (SameBits(got.Strided({}, {}, i), want.Strided({}, {}, i))) continue;
    return std::format("element {} of {} is {} for {}", i, ToString(got.type()), got.DoubleAt(i),
                       want.DoubleAt(i));
  }
  return "";
}

}  // namespace sylvite
