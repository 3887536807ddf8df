#include "ir/elements.h"

#include <algorithm>
#include <cstdlib>
#include <span>

namespace sylvite {
namespace {

struct CopyAxis {
  int64_t extent, from, to;
};

// A tile of this side stays in the first-level cache, on both sides of a transposition.
constexpr int64_t kTile = 16;

template <typename T>
void CopyPlane(CopyAxis rows, CopyAxis columns, const T* from, T* to) {
  if (columns.to == 1 && (columns.from == 0 || columns.from == 1)) {
    for (int64_t i = 0; i < rows.extent; ++i) {
      if (columns.from == 0) {
        std::fill_n(to + i * rows.to, columns.extent, from[i * rows.from]);
      } else {
        std::copy_n(from + i * rows.from, columns.extent, to + i * rows.to);
      }
    }
    return;
  }
  for (int64_t top = 0; top < rows.extent; top += kTile) {
    int64_t bottom = std::min(top + kTile, rows.extent);
    for (int64_t left = 0; left < columns.extent; left += kTile) {
      int64_t right = std::min(left + kTile, columns.extent);
      for (int64_t i = top; i < bottom; ++i) {
        for (int64_t j = left; j < right; ++j) {
          to[i * rows.to + j * columns.to] = from[i * rows.from + j * columns.from];
        }
      }
    }
  }
}

template <typename T>
void CopyBox(std::span<const CopyAxis> axes, const T* from, T* to) {
  if (axes.size() == 2) return CopyPlane(axes[0], axes[1], from, to);
  for (int64_t i = 0; i < axes[0].extent; ++i) {
    CopyBox(axes.subspan(1), from + i * axes[0].from, to + i * axes[0].to);
  }
}

}  // namespace

std::vector<int64_t> RowMajorStrides(const std::vector<int64_t>& extents) {
  std::vector<int64_t> strides(extents.size());
  uint64_t stride = 1;  // It can wrap if the tensor is empty.
  for (size_t i = extents.size(); i-- > 0;) {
    strides[i] = static_cast<int64_t>(stride);
    stride *= extents[i];
  }
  return strides;
}

void CopyElements(DType dtype, const std::vector<int64_t>& extents, const std::byte* from,
                  const std::vector<int64_t>& from_strides, std::byte* to,
                  const std::vector<int64_t>& to_strides) {
  std::vector<CopyAxis> axes;
  for (size_t i = 0; i < extents.size(); ++i) {
    CopyAxis axis = {extents[i], from_strides[i], to_strides[i]};
    if (axis.extent == 0) return;
    if (axis.extent == 1) continue;
    if (!axes.empty() && axes.back().from == axis.from * axis.extent &&
        axes.back().to == axis.to * axis.extent) {
      axis.extent *= axes.back().extent;
      axes.pop_back();
    }
    axes.push_back(axis);
  }
  while (axes.size() < 2) axes.insert(axes.begin(), {1, 0, 0});
  // The source's densest axis goes next to the destination's.
  auto densest = std::min_element(axes.begin(), axes.end() - 1, [](CopyAxis a, CopyAxis b) {
    return std::abs(a.from) < std::abs(b.from);
  });
  std::rotate(densest, densest + 1, axes.end() - 1);
  WithBitsType(dtype, [&]<typename T>(T) {
    CopyBox<T>(axes, reinterpret_cast<const T*>(from), reinterpret_cast<T*>(to));
  });
}

}  // namespace sylvite
