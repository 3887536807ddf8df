#pragma once

#include <optional>
#include <vector>

#include "ir/tensor.h"
#include "schedule/families/product.h"
#include "schedule/nest.h"

namespace sylvite {

// Lets a Gather read a table from the panels of a product whose weights are that table transposed.
// So a tied embedding is stored once.
class PackedTables {
 public:
  // Takes a product whose panels are chosen, and not yet packed. `weights` must outlive this.
  void Offer(const Nest& nest, const TiledProduct& product, const Tensor& weights);

  // If some product's panels hold the rows of `constant`, this gives them, and changes the nest and
  // its `table` to read them.
  std::optional<Tensor> Redirect(Nest& nest, Table& table, const Tensor& constant) const;

 private:
  struct Matrix {
    Nest nest;
    TiledProduct product;
    const Tensor* weights;
  };

  std::vector<Matrix> matrices_;
};

}  // namespace sylvite
