// Any text is refused, or parses to a graph whose own text parses back to it.

#include "ir/text.h"
#include "support/error.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace sylvite;
  std::string text;
  try {
    text = Print(Parse({data, size}));
  } catch (const UserError&) {
    return 0;
  }
  Ensure(Print(Parse(text)) == text, "the text does not parse back");
  return 0;
}
