#pragma once

#include <string_view>

#include "ir/type.h"
#include "runtime/sylvite.h"
#include "support/error.h"

namespace sylvite {

// How an element type appears to C programs.
struct CType {
  std::string_view spelling;
  std::string_view name;  // For people.
  sylvite_type code;
};

inline CType CTypeOf(DType dtype) {
  switch (dtype) {
    case DType::kBool:
      return {"uint8_t", "bool", SYLVITE_BOOL};
    case DType::kI8:
      return {"int8_t", "int8", SYLVITE_INT8};
    case DType::kI16:
      return {"int16_t", "int16", SYLVITE_INT16};
    case DType::kI32:
      return {"int32_t", "int32", SYLVITE_INT32};
    case DType::kI64:
      return {"int64_t", "int64", SYLVITE_INT64};
    case DType::kU8:
      return {"uint8_t", "uint8", SYLVITE_UINT8};
    case DType::kU16:
      return {"uint16_t", "uint16", SYLVITE_UINT16};
    case DType::kU32:
      return {"uint32_t", "uint32", SYLVITE_UINT32};
    case DType::kU64:
      return {"uint64_t", "uint64", SYLVITE_UINT64};
    case DType::kF16:
      return {"uint16_t", "float16", SYLVITE_FLOAT16};
    case DType::kBF16:
      return {"uint16_t", "bfloat16", SYLVITE_BFLOAT16};
    case DType::kF32:
      return {"float", "float32", SYLVITE_FLOAT32};
    case DType::kF64:
      return {"double", "float64", SYLVITE_FLOAT64};
    case DType::kF8E4M3FN:
      return {"uint8_t", "float8e4m3fn", SYLVITE_FLOAT8E4M3FN};
    case DType::kF8E4M3FNUZ:
      return {"uint8_t", "float8e4m3fnuz", SYLVITE_FLOAT8E4M3FNUZ};
    case DType::kF8E5M2:
      return {"uint8_t", "float8e5m2", SYLVITE_FLOAT8E5M2};
    case DType::kF8E5M2FNUZ:
      return {"uint8_t", "float8e5m2fnuz", SYLVITE_FLOAT8E5M2FNUZ};
    case DType::kU4:
      return {"uint8_t", "uint4", SYLVITE_UINT4};
    case DType::kI4:
      return {"uint8_t", "int4", SYLVITE_INT4};
    case DType::kF4E2M1:
      return {"uint8_t", "float4e2m1", SYLVITE_FLOAT4E2M1};
    case DType::kF6E2M3:
      return {"uint8_t", "float6e2m3", SYLVITE_FLOAT6E2M3};
    case DType::kF6E3M2:
      return {"uint8_t", "float6e3m2", SYLVITE_FLOAT6E3M2};
    case DType::kF8E8M0:
      return {"uint8_t", "float8e8m0", SYLVITE_FLOAT8E8M0};
    case DType::kU2:
      return {"uint8_t", "uint2", SYLVITE_UINT2};
    case DType::kI2:
      return {"uint8_t", "int2", SYLVITE_INT2};
    default:
      throw InternalError("unknown element type");
  }
}

}  // namespace sylvite
