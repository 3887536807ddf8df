#pragma once

#include <format>
#include <stdexcept>
#include <utility>

namespace sylvite {

// A model, input or option is at fault. The message speaks in the user's terms.
class UserError : public std::runtime_error {
 public:
  template <typename... Args>
  explicit UserError(std::format_string<Args...> format, Args&&... args)
      : std::runtime_error(std::format(format, std::forward<Args>(args)...)) {}
};

// A bug in Sylvite.
class InternalError : public std::logic_error {
 public:
  template <typename... Args>
  explicit InternalError(std::format_string<Args...> format, Args&&... args)
      : std::logic_error(std::format(format, std::forward<Args>(args)...)) {}
};

// States an invariant of ours. It is checked in every build.
inline void Ensure(bool holds, const char* otherwise) {
  if (!holds) throw InternalError("{}", otherwise);
}

}  // namespace sylvite
