#pragma once

// How a model's text appears in C and in file names. docs/library.md states the rule for users.

#include <string>
#include <string_view>
#include <vector>

namespace sylvite {

// One distinct identifier for each name, valid in C and C++ and as a file name.
std::vector<std::string> CIdentifiers(const std::vector<std::string>& names);

// The prefix of a model's exported names, and the stem of its files.
std::string ModelIdentifier(std::string_view name);

// ASCII that cannot end, nest or splice a /* comment */.
std::string CommentText(std::string_view text);

// A C string literal in ASCII that has these very bytes.
std::string StringLiteral(std::string_view text);

}  // namespace sylvite
