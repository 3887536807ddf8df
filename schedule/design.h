#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "schedule/families/families.h"
#include "schedule/families/product.h"
#include "schedule/nest.h"
#include "schedule/plan.h"
#include "schedule/thrift.h"
#include "targets/target.h"

namespace sylvite {

// A kernel's nest, with its family and schedule. This is all that knows there are several families.
class Design {
 public:
  // `region` is a Kernel's. It and the target must outlive the design.
  Design(const Region& region, const Target& target);

  // Null unless the family multiplies matrices.
  TiledProduct* product();

  // The instruction that the kernel multiplies with.
  const Dot& dot() const;

  void ChooseDefault(const Thrift& thrift);
  // Changes the settings that a line of a schedule file gives. Throws UserError if that is not
  // legal.
  void Amend(std::string_view text);
  std::string Text();
  // The tuner's search space: the legal schedules that are one move away.
  std::vector<std::string> Neighbours();

  Footprint Measure() const;

  Nest nest;
  Family family;
  int task_loop = 0;

 private:
  Settings Fields();
  void Check() const;

  const Target* target_;
};

}  // namespace sylvite
