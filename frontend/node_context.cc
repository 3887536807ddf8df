#include "frontend/node_context.h"

#include "ir/error.h"
#include "ir/quote.h"

namespace sylvite {

const Attribute* NodeContext::Consume(const std::string& name) {
  consumed_.insert(name);
  for (const auto* source : {&node_.attributes, &node_.defaults}) {
    if (auto found = source->find(name); found != source->end()) return &found->second;
  }
  return nullptr;
}

const Value* NodeContext::ListOperand(const std::string& name, size_t index) {
  const std::optional<Ints> list = Find<Ints>(name);
  if (!list) return input(index);
  return builder_.Literal(Tensor::FromInts(DType::kI64, {std::ssize(*list)}, *list));
}

void NodeContext::RequireAllConsumed() const {
  for (const auto& [name, value] : node_.attributes) {
    if (!consumed_.contains(name)) {
      throw UserError("attribute {} is not supported yet", Quote(name));
    }
  }
}

}  // namespace sylvite
