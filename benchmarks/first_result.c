/* Makes one call of a model named `timed`, whose shapes are static, on zeros. */

#include <stdlib.h>

#include "runtime/sylvite.h"

extern const sylvite_model timed_model;

static void* MakeFields(const sylvite_port* const* ports, size_t count, size_t struct_bytes) {
  char* fields = calloc(1, struct_bytes);
  for (size_t i = 0; i < count; ++i) {
    size_t elements = 1;
    for (int axis = 0; axis < ports[i]->rank; ++axis) elements *= ports[i]->extents[axis];
    *(void**)(fields + ports[i]->offset) = calloc(elements, ports[i]->element_bits / 8);
  }
  return fields;
}

int main(void) {
  const sylvite_model* model = &timed_model;
  void* inputs = MakeFields(model->inputs, model->input_count, model->inputs_bytes);
  void* outputs = MakeFields(model->outputs, model->output_count, model->outputs_bytes);
  const size_t bytes = model->workspace_bytes(inputs, 1);
  char* memory = malloc(bytes + SYLVITE_WORKSPACE_ALIGNMENT);
  sylvite_context context =
      sylvite_make_context(memory + -(uintptr_t)memory % SYLVITE_WORKSPACE_ALIGNMENT, bytes);
  return model->run(&context, inputs, outputs);
}
