// Continues a text, greedily. It takes token ids as arguments, and prints those that follow.
// All its memory is static: this program has no heap. README.md shows how to build it.

#include <stdio.h>
#include <stdlib.h>

#include "chat.h"

// The first two are the bounds that the model was compiled with. The others are SmolLM2's.
enum { kCapacity = 2048, kLongestCall = 128, kVocabulary = 49152, kEndOfTurn = 2 };

static char workspace[CHAT_WORKSPACE_BYTES(1)]
    __attribute__((aligned(SYLVITE_WORKSPACE_ALIGNMENT)));
static chat_state state;  // Zeros are an empty cache.
static int64_t tokens[kCapacity + 1], positions[kCapacity], mask[kCapacity];
static float logits[kVocabulary];

static int64_t Likeliest(void) {
  int64_t best = 0;
  for (int64_t token = 1; token < kVocabulary; ++token) {
    if (logits[token] > logits[best]) best = token;
  }
  return best;
}

// Feeds the model the tokens that its cache does not hold yet, up to `count`.
static int CatchUp(int64_t count) {
  sylvite_context context = sylvite_make_context(workspace, sizeof(workspace));
  chat_outputs outputs = {.logits = logits};
  while (state.past_sequence_length < count) {
    const int64_t start = state.past_sequence_length;
    const int64_t length = count - start < kLongestCall ? count - start : kLongestCall;
    const chat_inputs inputs = {.input_ids = tokens + start,
                                .attention_mask = mask,
                                .position_ids = positions + start,
                                .sequence_length = length,
                                .past_sequence_length_sequence_length = start + length,
                                .state = &state};
    const sylvite_status status = chat_run(&context, &inputs, &outputs);
    if (status != SYLVITE_OK) {
      fprintf(stderr, "%s: %s %s\n", sylvite_status_name(status), context.failed_node,
              context.message);
      return 0;
    }
  }
  return 1;
}

int main(int argc, char** argv) {
  int64_t count = argc - 1;
  if (count < 1 || count > kCapacity) {
    fprintf(stderr, "usage: generate TOKEN...  (1 to %d ids)\n", kCapacity);
    return 2;
  }
  if (chat_model.outputs[0]->extents[0] != kVocabulary) {
    fprintf(stderr, "this model has another vocabulary: change kVocabulary\n");
    return 1;
  }
  for (int i = 0; i < count; ++i) {
    char* end = NULL;
    tokens[i] = strtoll(argv[i + 1], &end, 10);
    if (end == argv[i + 1] || *end != '\0' || tokens[i] < 0) {
      fprintf(stderr, "%s is not a token id\n", argv[i + 1]);
      return 2;
    }
  }
  for (int i = 0; i < kCapacity; ++i) {
    positions[i] = i;
    mask[i] = 1;
  }

  for (; count <= kCapacity; ++count) {
    if (!CatchUp(count)) return 1;
    tokens[count] = Likeliest();
    if (tokens[count] == kEndOfTurn) break;
    printf("%lld ", (long long)tokens[count]);
  }
  printf("\n");
  return 0;
}
