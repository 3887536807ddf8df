// Firmware that runs a model with no operating system, C library or heap. See README.md.

#include "speller.h"

// The board's assembly file defines this, moves to our stack, and calls Main.
void PutCharacter(char character);

enum { kOwnStackBytes = 512 };

char stack[SPELLER_STACK_BYTES + kOwnStackBytes] __attribute__((section(".stack")));

static char workspace[SPELLER_WORKSPACE_BYTES(1)]
    __attribute__((aligned(SYLVITE_WORKSPACE_ALIGNMENT)));

static void Print(const char* text) {
  while (*text != '\0') PutCharacter(*text++);
}

static void Finish(uint8_t first) {
  static speller_outputs outputs;  // Its null `data` asks for a view into the workspace.
  const speller_inputs inputs = {.first = &first};
  sylvite_context context = sylvite_make_context(workspace, sizeof(workspace));
  const sylvite_status status = speller_run(&context, &inputs, &outputs);
  if (status == SYLVITE_OK) {
    const char* rest = outputs.rest.data;
    PutCharacter((char)first);
    for (int64_t i = 0; i < outputs.rest.dims[0]; ++i) PutCharacter(rest[i]);
  } else {
    Print(sylvite_status_name(status));
  }
  Print("\n");
}

void Main(void) {
  Finish('H');
  Finish('N');
}
