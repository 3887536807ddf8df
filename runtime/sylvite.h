/* The types that all models compiled by Sylvite share. C99 and C++.
 *
 * Later releases only add to this file: enumerators, and fields at the end of the structs that
 * hold their own size or that are reached through a pointer each. */
#ifndef SYLVITE_H
#define SYLVITE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SYLVITE_VERSION "0.2.0"
#define SYLVITE_WORKSPACE_ALIGNMENT 64
#define SYLVITE_MAX_RANK 16

typedef enum sylvite_status {
  SYLVITE_OK = 0,
  SYLVITE_BAD_CPU = 1,             /* This CPU lacks something that the model was compiled for. */
  SYLVITE_BAD_ARGUMENT = 2,        /* A pointer, size or shape is not one that the model takes. */
  SYLVITE_BAD_INDEX = 3,           /* An index in the data is out of range. */
  SYLVITE_OVER_BOUND = 4,          /* A result outgrew its capacity or its stated bound. */
  SYLVITE_WORKSPACE_TOO_SMALL = 5, /* The context's workspace_needed says what was asked for. */
  SYLVITE_OVERFLOW = 6, /* With --precision f16, a value that an output needs is not finite. */
  SYLVITE_STOPPED = 7   /* The context's `stop` was set. */
} sylvite_status;

typedef void (*sylvite_task)(void* closure, int32_t index);

/* Calls task(closure, i) once for each i in 0..count-1, in any order and on any threads, and
 * returns when all have finished. `count` is at most the context's `threads`. */
typedef void (*sylvite_parallel_for)(void* pool, sylvite_task task, void* closure, int32_t count);

/* What one call works with. Calls that overlap in time need a context and a workspace each. */
typedef struct sylvite_context {
  size_t size; /* sizeof(sylvite_context) */

  void* workspace; /* Aligned to SYLVITE_WORKSPACE_ALIGNMENT. It keeps nothing between calls. */
  size_t workspace_bytes;

  sylvite_parallel_for parallel_for; /* If null, the calling thread does all the work. */
  void* pool;                        /* Passed to parallel_for. */
  int32_t threads;                   /* Counting the caller's. */

  /* For random operators. A call that succeeds advances it, so the next draws new numbers. */
  uint64_t seed;

  /* Each call sets these. The strings are static, and empty if there is nothing to say. */
  const char* failed_node; /* The ONNX node, input or output at fault. */
  const char* message;     /* What is wrong with it. */
  /* After SYLVITE_WORKSPACE_TOO_SMALL, the size to try next. After SYLVITE_OK, the least that
   * would have served this call. */
  size_t workspace_needed;

  /* Another thread or a signal handler may set this. The call then ends after the current large
   * kernel or trip of a loop. Clear it before the next call. */
  volatile int32_t stop;
} sylvite_context;

/* A context for one thread. */
static inline sylvite_context sylvite_make_context(void* workspace, size_t workspace_bytes) {
  sylvite_context context = {sizeof(sylvite_context), 0, 0, 0, 0, 1, 0, "", "", 0, 0};
  context.workspace = workspace;
  context.workspace_bytes = workspace_bytes;
  return context;
}

static inline const char* sylvite_status_name(sylvite_status status) {
  switch (status) {
    case SYLVITE_OK:
      return "OK";
    case SYLVITE_BAD_CPU:
      return "bad CPU";
    case SYLVITE_BAD_ARGUMENT:
      return "bad argument";
    case SYLVITE_BAD_INDEX:
      return "bad index";
    case SYLVITE_OVER_BOUND:
      return "over bound";
    case SYLVITE_WORKSPACE_TOO_SMALL:
      return "workspace too small";
    case SYLVITE_OVERFLOW:
      return "overflow";
    case SYLVITE_STOPPED:
      return "stopped";
  }
  return "unknown status";
}

/* An output whose shape is reported by the call. Like every tensor, it is dense and row-major. */
typedef struct sylvite_tensor {
  /* Your buffer, or null to get a view into the workspace, which lasts until the workspace is used
   * again. A view that an earlier call on this workspace left here counts as null. */
  void* data;
  size_t capacity; /* Of your buffer, in bytes. */

  /* The call sets these. It sets `bytes` even if that is over the capacity. */
  size_t bytes;
  int64_t rank;
  int64_t dims[SYLVITE_MAX_RANK];
} sylvite_tensor;

/* A sequence is two tensors. NAME_elements is a vector of its tensors' elements, end to end and in
 * order. NAME_layout is int64 [length, SYLVITE_LAYOUT_WORDS], with one of these for each tensor. */
typedef struct sylvite_layout {
  int64_t start; /* How many elements come before its first. */
  int64_t rank;
  int64_t dims[SYLVITE_MAX_RANK]; /* Those from `rank` on mean nothing. */
} sylvite_layout;

#define SYLVITE_LAYOUT_WORDS (2 + SYLVITE_MAX_RANK)

/* A tensor of strings is char [shape..., width]. Each string is UTF-8, and ends at its first zero
 * byte or else at the width. You choose an input's width, as NAME_width. An output is filled up
 * with zeros, and its width is the last of its dims.
 *
 * A map among the inputs is two vectors, NAME_keys and NAME_values, each of NAME_length. */

/* The rest describes a model to tools and bindings. */

/* The numbers are those of ONNX's TensorProto.DataType. */
typedef enum sylvite_type {
  SYLVITE_FLOAT32 = 1,
  SYLVITE_UINT8 = 2,
  SYLVITE_INT8 = 3,
  SYLVITE_UINT16 = 4,
  SYLVITE_INT16 = 5,
  SYLVITE_INT32 = 6,
  SYLVITE_INT64 = 7,
  SYLVITE_BOOL = 9, /* One byte. Any but zero is true. */
  SYLVITE_FLOAT16 = 10,
  SYLVITE_FLOAT64 = 11,
  SYLVITE_UINT32 = 12,
  SYLVITE_UINT64 = 13,
  SYLVITE_BFLOAT16 = 16,
  /* Each of these takes one byte, and its port's element_bits is 8: unlike in ONNX's files, nothing
   * is packed. One of under 8 bits lies in the low ones. The others mean nothing, in or out. */
  SYLVITE_FLOAT8E4M3FN = 17,
  SYLVITE_FLOAT8E4M3FNUZ = 18,
  SYLVITE_FLOAT8E5M2 = 19,
  SYLVITE_FLOAT8E5M2FNUZ = 20,
  SYLVITE_UINT4 = 21,
  SYLVITE_INT4 = 22,
  SYLVITE_FLOAT4E2M1 = 23,
  SYLVITE_FLOAT8E8M0 = 24,
  SYLVITE_UINT2 = 25,
  SYLVITE_INT2 = 26,
  SYLVITE_FLOAT6E2M3 = 27,
  SYLVITE_FLOAT6E3M2 = 28
} sylvite_type;

/* What a port's field in the inputs or outputs struct is. */
typedef enum sylvite_field {
  SYLVITE_FIELD_POINTER = 0, /* A pointer to the elements. */
  SYLVITE_FIELD_TENSOR = 1   /* A sylvite_tensor. */
} sylvite_field;

/* What a port is of its ONNX value. The ports of one value have its name, and stand in a row. */
typedef enum sylvite_role {
  SYLVITE_ROLE_TENSOR = 0,
  SYLVITE_ROLE_PRESENT = 1,  /* One bool. The ports of the optional's tensor or sequence follow. */
  SYLVITE_ROLE_ELEMENTS = 2, /* Of a sequence. Its layout follows. */
  SYLVITE_ROLE_LAYOUT = 3,
  /* The NAME_state struct, as a vector of unsigned integers that has its size and alignment. It is
   * the last input, and the call writes to it. */
  SYLVITE_ROLE_STATE = 4,
  SYLVITE_ROLE_TEXT = 5,  /* Strings, as bytes. The last axis is their width. */
  SYLVITE_ROLE_CACHE = 6, /* A member of the state that grows. Another member is its length. */
  /* A camera's frame starts with an empty port, [0, height, width, bytes of a pixel]. It has no
   * field of its own, and shares the offset of the next. */
  SYLVITE_ROLE_FRAME = 7,
  SYLVITE_ROLE_PIXELS = 8, /* The frame's bytes, [height, pitch]. */
  SYLVITE_ROLE_CHROMA = 9  /* After those of NV12: its pairs of U and V, [rows, pitch]. */
} sylvite_role;

/* An extent that the caller gives, as an int64_t in the inputs struct. */
typedef struct sylvite_dimension {
  const char* name;
  size_t offset;
  int64_t min;
  int64_t max;
} sylvite_dimension;

typedef struct sylvite_port {
  const char* name; /* As the ONNX file spells it. */
  size_t offset;    /* Of its field. */
  int32_t field;    /* A sylvite_field. */
  int32_t type;     /* A sylvite_type. */
  int32_t element_bits;
  int32_t rank;
  /* For SYLVITE_FIELD_POINTER. A negative extent e stands for the model's dimensions[-1 - e]. */
  const int64_t* extents;
  int32_t role; /* A sylvite_role. Only in models whose `size` covers `state_count`. */
} sylvite_port;

typedef struct sylvite_model {
  size_t size; /* sizeof(sylvite_model) in the release that compiled it. */
  const char* name;
  const char* target;

  size_t input_count;
  const sylvite_port* const* inputs;
  size_t output_count;
  const sylvite_port* const* outputs;
  size_t dimension_count;
  const sylvite_dimension* const* dimensions;

  /* The sizes of the two structs, and the two functions that take them. */
  size_t inputs_bytes;
  size_t outputs_bytes;
  size_t (*workspace_bytes)(const void* inputs, int threads);
  sylvite_status (*run)(sylvite_context* context, const void* inputs, void* outputs);

  /* The members of NAME_state. Each lies at its `offset` itself, and not behind a pointer. */
  size_t state_count;
  const sylvite_port* const* states;
  size_t reuses_inputs; /* Not zero if it was compiled with --reuse-inputs. */
  const char* version;  /* Of the compiler that made the library. */
} sylvite_model;

#ifdef __cplusplus
}
#endif

#endif /* SYLVITE_H */
