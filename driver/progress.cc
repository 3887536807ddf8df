#include "driver/progress.h"

#include <unistd.h>

#include <iostream>

namespace sylvite {

Progress::Progress(bool wanted) : is_shown_(wanted && isatty(STDERR_FILENO) != 0) {}

// The cursor goes back to the start of the line, so that a warning takes the line's place.
void Progress::Show(std::string_view text) const {
  if (is_shown_) std::cerr << "\x1b[K" << text << '\r';
}

}  // namespace sylvite
