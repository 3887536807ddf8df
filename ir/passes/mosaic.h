#pragma once

#include <optional>

#include "ir/builder.h"

namespace sylvite {

// A dilated 3x3 Conv is a plain one on each of the small images that take every d-th pixel. A
// mosaic lays those side by side in one image, with a line of zeros between them as their padding.
class Mosaic {
 public:
  // Nothing unless the Conv is dilated, and keeps the static height and width of its input.
  static std::optional<Mosaic> Of(const Sliding& sliding, const Value* images);

  // Of the plain Conv over the mosaic.
  Sliding sliding() const;
  const Value* Assemble(Builder& b, const Value* images) const;
  const Value* TakeApart(Builder& b, const Value* mosaic) const;

 private:
  // For each of the two axes, where each line of the image lies in the mosaic.
  std::vector<Ints> places_;
  Ints extents_;
};

}  // namespace sylvite
