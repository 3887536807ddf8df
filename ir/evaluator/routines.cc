#include <map>

#include "ir/evaluate.h"
#include "runtime/ml_routines.h"
#include "runtime/routines.h"
#include "runtime/text_routines.h"
#include "support/error.h"

namespace sylvite {

std::vector<Tensor> EvaluateRoutine(const Routine& op, const std::vector<Tensor>& inputs) {
  static const std::map<std::string_view, void (*)(void* const*, const int64_t*)> functions = {
      {"SylviteAccumulateF32", SylviteAccumulateF32},
      {"SylviteAccumulateF64", SylviteAccumulateF64},
      {"SylviteAccumulateI64", SylviteAccumulateI64},
      {"SylviteBlankMatches", SylviteBlankMatches},
      {"SylviteChoose", SylviteChoose},
      {"SylviteCombineF32", SylviteCombineF32},
      {"SylviteCombineF64", SylviteCombineF64},
      {"SylviteCombineI64", SylviteCombineI64},
      {"SylviteCountNgrams", SylviteCountNgrams},
      {"SylviteCouplePairs", SylviteCouplePairs},
      {"SylviteDeterminant", SylviteDeterminant},
      {"SylviteDisc", SylviteDisc},
      {"SylviteFindTrue", SylviteFindTrue},
      {"SylviteFormatFloats", SylviteFormatFloats},
      {"SylviteFormatIntegers", SylviteFormatIntegers},
      {"SylviteFourier", SylviteFourier},
      {"SylviteJoinText", SylviteJoinText},
      {"SylviteLeast32", SylviteLeast32},
      {"SylviteLeast64", SylviteLeast64},
      {"SylviteLookUpInteger", SylviteLookUpInteger},
      {"SylviteLookUpText", SylviteLookUpText},
      {"SylviteMapCharacters", SylviteMapCharacters},
      {"SylviteMatchText", SylviteMatchText},
      {"SylviteParseNumbers", SylviteParseNumbers},
      {"SylviteRemainder", SylviteRemainder},
      {"SylviteScatter", SylviteScatter},
      {kUndoableScatter, SylviteScatterUndoably},
      {"SylviteSpell", SylviteSpell},
      {"SylviteSplitText", SylviteSplitText},
      {"SylviteSuppress", SylviteSuppress},
      {"SylviteTabulate", SylviteTabulate},
      {"SylviteTokenize", SylviteTokenize},
      {"SylviteTreesF32", SylviteTreesF32},
      {"SylviteTreesF64", SylviteTreesF64},
      {"SylviteUniform", SylviteUniform},
      {"SylviteUnique32", SylviteUnique32},
      {"SylviteUnique64", SylviteUnique64},
  };
  const auto function = functions.find(op.name);
  if (function == functions.end()) throw InternalError("there is no routine {}", op.name);

  // Copies share their storage, and a routine does not write to its operands.
  std::vector<Tensor> tensors = inputs;
  for (const Type& type : op.results) {
    tensors.emplace_back(type.dtype, StaticExtents(type.shape).value());
  }
  std::vector<void*> buffers;
  for (Tensor& tensor : tensors) buffers.push_back(tensor.mutable_bytes().data());
  function->second(buffers.data(), StaticExtents(op.arguments).value().data());
  return {tensors.begin() + std::ssize(inputs), tensors.end()};
}

}  // namespace sylvite
