#include "frontend/faults.h"

#include <algorithm>

#include "frontend/limits.h"
#include "ir/dim.h"
#include "support/quote.h"

namespace sylvite {

void Blame(const std::string& origin, Builder& builder, Faults& faults,
           const std::function<void()>& work) {
  auto note = [&](const std::string& fault) {
    if (faults.size() < kMostFaultsNoted && std::ranges::count(faults, fault) == 0) {
      faults.push_back(fault);
    }
  };
  builder.set_origin(origin);
  try {
    work();
  } catch (const SubgraphError& error) {
    std::ranges::for_each(error.faults(), note);
  } catch (const LongFormula& error) {
    throw FormulaOverLimit("{}: {}", origin, error.what());
  } catch (const UserError& error) {
    note(origin + ": " + Escape(error.what()));
  } catch (const InternalError& error) {
    throw InternalError("{}: {}", origin, error.what());
  }
}

}  // namespace sylvite
