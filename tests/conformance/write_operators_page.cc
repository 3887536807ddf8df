#include <cstdlib>
#include <filesystem>
#include <iostream>

#include "support/files.h"
#include "tests/conformance/operators_page.h"

int main() {
  const char* root = std::getenv("BUILD_WORKSPACE_DIRECTORY");
  if (root == nullptr) {
    std::cerr << "error: run this with ./bazelw run\n";
    return 2;
  }
  const std::string page = sylvite::MakeOperatorsPage();
  sylvite::WriteFiles({{std::filesystem::path(root) / "docs/operators.md", page}});
}
