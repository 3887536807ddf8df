#pragma once

#include <string_view>

namespace sylvite {

// One line on stderr that says what the compiler is doing, and is wiped at the end. It shows only
// if it is `wanted` and stderr is a terminal.
class Progress {
 public:
  explicit Progress(bool wanted);
  Progress(const Progress&) = delete;
  ~Progress() { Show(""); }

  void Show(std::string_view text) const;

 private:
  bool is_shown_;
};

}  // namespace sylvite
