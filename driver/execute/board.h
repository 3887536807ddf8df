#pragma once

// Another Linux machine, reached through the user's own ssh. `board` is ssh://[USER@]HOST[:PORT].
// Both functions throw UserError if the connection fails or is lost.

#include <string>
#include <string_view>

#include "support/error.h"
#include "support/process.h"
#include "targets/target.h"

namespace sylvite {

class WrongCpu : public UserError {
 public:
  WrongCpu(const std::string& board, const Target& target, std::string_view why);
};

// As `uname -m` prints it.
std::string ArchOfBoard(const std::string& board);

// Runs `runner` on `request` in a temporary folder there, which is removed whatever happens. The
// result's `out` is the runner's reply.
ProcessResult RunOnBoard(const std::string& board, const Target& target, std::string runner,
                         std::string_view request);

}  // namespace sylvite
