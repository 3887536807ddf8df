#include "frontend/file/schemas.h"

#include <onnx/defs/schema.h>

#include <map>
#include <sstream>

namespace sylvite {
namespace {

using onnx::AttributeProto;
using onnx::OpSchema;

// Each list is of words with spaces between.
struct Signature {
  const char* name;
  // As in "x:T bias?:T rest*:U", where ? is optional and * is any number.
  const char *inputs, *outputs;
  // As in "T=float,double". A parameter whose variable is not here names an element type.
  const char* types;
  // As in "axis:int=-1 pads:ints heads:int!", where ! is required.
  const char* attributes = "";
};

#define REALS "float16,bfloat16,float,double"
#define BYTES "int8,uint8"
#define WINDOW "auto_pad:string=NOTSET kernel_shape:ints pads:ints strides:ints"
#define QUANTIZED_UNARY "X:T X_scale:float X_zero_point?:T Y_scale:float Y_zero_point?:T"
#define QUANTIZED_BINARY                                                               \
  "A:T A_scale:float A_zero_point?:T B:T B_scale:float B_zero_point?:T C_scale:float " \
  "C_zero_point?:T"

// ONNX Runtime runs these in the standard domain, at opsets in which ONNX does not have them. It
// writes the two layer normalisations itself. ONNX once had the others, and has withdrawn them.
constexpr Signature kUnofficial[] = {
    {"Affine", "X:T", "Y:T", "T=" REALS, "alpha:float=1 beta:float=0"},
    {"Crop", "input:T", "output:T", "T=" REALS, "border:ints! scale:ints"},
    {"DynamicSlice", "data:T starts:Tind ends:Tind axes?:Tind", "output:T",
     "T=" REALS "," BYTES ",int16,uint16,int32,uint32,int64,uint64,bool,string Tind=int32,int64"},
    {"ImageScaler", "input:T", "output:T", "T=" REALS, "bias:floats scale:float=1"},
    {"LayerNormalization", "X:T Scale:V B?:V", "Y:V Mean?:float InvStdDev?:float",
     "T=" REALS " V=" REALS, "axis:int=-1 epsilon:float=1e-5 stash_type:int=1"},
    {"MeanVarianceNormalization", "input:T", "output:T", "T=" REALS,
     "across_channels:int=0 normalize_variance:int=1"},
    {"ParametricSoftplus", "X:T", "Y:T", "T=" REALS, "alpha:float! beta:float!"},
    {"Scale", "input:T", "output:T", "T=" REALS, "scale:float=1"},
    {"ScaledTanh", "input:T", "output:T", "T=" REALS, "alpha:float! beta:float!"},
    {"SimplifiedLayerNormalization", "X:T scale:V", "Y:V inv_std_var?:float",
     "T=" REALS " V=" REALS, "axis:int=-1 epsilon:float=1e-5 stash_type:int=1"},
    {"ThresholdedRelu", "X:T", "Y:T", "T=" REALS, "alpha:float=1"},
};

constexpr Signature kMicrosoft[] = {
    {"Attention",
     "input:T weights:T bias?:T mask_index?:int32 past?:T attention_bias?:T "
     "past_sequence_length?:int32",
     "output:T present?:T", "T=" REALS,
     "num_heads:int! scale:float=0 mask_filter_value:float=-10000 unidirectional:int=0 "
     "qkv_hidden_sizes:ints do_rotary:int=0 rotary_embedding_dim:int=0 "
     "past_present_share_buffer:int=0"},
    {"BiasGelu", "A:T B:T", "C:T", "T=" REALS},
    {"DequantizeLinear", "x:T1 x_scale:T2 x_zero_point?:T1", "y:T2",
     "T1=" BYTES ",int16,uint16,int32,int4,uint4 T2=float16,float", "axis:int=1"},
    {"DynamicQuantizeLSTM",
     "X:float W:T R:T B?:float sequence_lens?:int32 initial_h?:float initial_c?:float P?:float "
     "W_scale:float W_zero_point:T R_scale:float R_zero_point:T",
     "Y?:float Y_h?:float Y_c?:float", "T=" BYTES,
     "direction:string=forward hidden_size:int input_forget:int=0 clip:float activations:strings "
     "activation_alpha:floats activation_beta:floats"},
    {"DynamicQuantizeMatMul", "A:float B:T b_scale:float b_zero_point?:T bias?:float", "Y:float",
     "T=" BYTES},
    {"EmbedLayerNormalization",
     "input_ids:int32 segment_ids?:int32 word_embedding:T position_embedding:T "
     "segment_embedding?:T gamma:T beta:T mask?:int32 position_ids?:int32",
     "output:T mask_index?:int32 embedding_sum?:T", "T=" REALS,
     "epsilon:float=1e-12 mask_index_type:int"},
    {"FastGelu", "X:T bias?:T", "Y:T", "T=" REALS},
    {"FusedConv", "X:T W:T B?:T Z?:T", "Y:T", "T=" REALS,
     WINDOW " dilations:ints group:int=1 activation:string activation_params:floats"},
    {"FusedGemm", "A:T B:T C?:T", "Y:T", "T=" REALS,
     "alpha:float=1 beta:float=1 transA:int=0 transB:int=0 activation:string "
     "activation_alpha:float activation_beta:float activation_gamma:float"},
    {"FusedMatMul", "A:T B:T", "Y:T", "T=" REALS,
     "alpha:float=1 transA:int=0 transB:int=0 transBatchA:int=0 transBatchB:int=0"},
    {"GatherBlockQuantized", "data:T1 indices:Tind scales:T2 zero_points?:T1", "output:T2",
     "T1=int4,uint4,uint8,float8e4m3fn,float8e4m3fnuz,float8e5m2,float8e5m2fnuz,float4e2m1 "
     "T2=float16,bfloat16,float Tind=int32,int64",
     "bits:int=4 block_size:int=128 gather_axis:int=0 quantize_axis:int=1"},
    {"Gelu", "X:T", "Y:T", "T=" REALS},
    {"GroupQueryAttention",
     "query:T key?:T value?:T past_key?:T past_value?:T seqlens_k:int32 "
     "total_sequence_length:int32 cos_cache?:T sin_cache?:T position_ids?:int64 "
     "attention_bias?:T head_sink?:T k_scale?:float v_scale?:float q_norm_weight?:T "
     "k_norm_weight?:T query_seqlens?:int32",
     "output:T present_key?:T present_value?:T output_qk?:T", "T=" REALS,
     "num_heads:int! kv_num_heads:int! scale:float=0 softcap:float=0 causal:int=1 "
     "local_window_size:int=-1 do_rotary:int=0 rotary_interleaved:int=0 smooth_softmax:int=0 "
     "qk_output:int=0 k_quant_type:string=NONE v_quant_type:string=NONE "
     "sliding_window_cache:int=0 kv_cache_bit_width:int=0 qk_norm_epsilon:float=1e-6 "
     "q_norm_epsilon:float k_norm_epsilon:float"},
    {"MatMulIntegerToFloat",
     "A:T1 B:T2 a_scale:T3 b_scale:T3 a_zero_point?:T1 b_zero_point?:T2 bias?:T3", "Y:T3",
     "T1=" BYTES " T2=" BYTES " T3=float16,float"},
    {"MatMulNBits", "A:T1 B:uint8 scales:T1 zero_points?:T2 g_idx?:int32 bias?:T1", "Y:T1",
     "T1=float16,bfloat16,float T2=uint8,float16,bfloat16,float",
     "K:int! N:int! block_size:int! bits:int=4 accuracy_level:int=0 weight_prepacked:int=0"},
    {"MultiHeadAttention",
     "query:T key?:T value?:T bias?:T key_padding_mask?:int32 attention_bias?:T past_key?:T "
     "past_value?:T past_sequence_length?:int32 cache_indirection?:int32",
     "output:T present_key?:T present_value?:T qk?:T", "T=" REALS,
     "num_heads:int! scale:float=0 mask_filter_value:float=-10000 unidirectional:int=0"},
    {"NhwcMaxPool", "x:T", "y:T", "T=" BYTES, WINDOW " dilations:ints ceil_mode:int=0"},
    {"QAttention",
     "input:T1 weight:T2 bias:T3 input_scale:T3 weight_scale:T3 mask_index?:int32 "
     "input_zero_point?:T1 weight_zero_point?:T2 past?:T3",
     "output:T3 present?:T3", "T1=" BYTES " T2=" BYTES " T3=float16,float",
     "num_heads:int! scale:float=0 mask_filter_value:float=-10000 unidirectional:int=0 "
     "do_rotary:int=0 past_present_share_buffer:int=0"},
    {"QEmbedLayerNormalization",
     "input_ids:int32 segment_ids?:int32 word_embedding:T position_embedding:T "
     "segment_embedding?:T gamma:T beta:T mask?:int32 word_embedding_scale:float "
     "position_embedding_scale:float segment_embedding_scale?:float gamma_scale:float "
     "beta_scale:float word_embedding_zero_point:T position_embedding_zero_point:T "
     "segment_embedding_zero_point?:T gamma_zero_point:T beta_zero_point:T",
     "output:float mask_index?:int32", "T=" BYTES, "epsilon:float=1e-12"},
    {"QGemm",
     "A:TA a_scale:float a_zero_point:TA B:TB b_scale:float b_zero_point:TB C?:int32 "
     "y_scale?:float y_zero_point?:TZ",
     "Y:TY", "TA=" BYTES " TB=" BYTES " TZ=" BYTES " TY=float," BYTES,
     "alpha:float=1 transA:int=0 transB:int=0"},
    {"QLinearAdd", QUANTIZED_BINARY, "C:T", "T=" BYTES},
    {"QLinearAveragePool", QUANTIZED_UNARY, "Y:T", "T=" BYTES,
     WINDOW " ceil_mode:int=0 count_include_pad:int=0 channels_last:int=0"},
    {"QLinearConcat", "Y_scale:float Y_zero_point:T inputs*:V", "Y:T", "T=" BYTES " V=float," BYTES,
     "axis:int!"},
    {"QLinearConv",
     "x:T1 x_scale:float x_zero_point:T1 w:T2 w_scale:float w_zero_point:T2 y_scale:float "
     "y_zero_point:T3 B?:int32",
     "y:T3", "T1=" BYTES " T2=" BYTES " T3=" BYTES,
     WINDOW " dilations:ints group:int=1 channels_last:int=0"},
    {"QLinearGlobalAveragePool", QUANTIZED_UNARY, "Y:T", "T=" BYTES, "channels_last:int=0"},
    {"QLinearLeakyRelu", QUANTIZED_UNARY, "Y:T", "T=" BYTES, "alpha:float=0.01"},
    {"QLinearMul", QUANTIZED_BINARY, "C:T", "T=" BYTES},
    {"QLinearSigmoid", QUANTIZED_UNARY, "Y:T", "T=" BYTES},
    {"QLinearSoftmax", QUANTIZED_UNARY, "Y:T", "T=" BYTES, "axis:int=-1 opset:int!"},
    {"QLinearWhere",
     "condition:bool X:T x_scale:float x_zero_point:T Y:T y_scale:float y_zero_point:T "
     "z_scale:float z_zero_point:T",
     "Z:T", "T=" BYTES},
    {"QuantizeLinear", "x:T1 y_scale:T1 y_zero_point?:T2", "y:T2",
     "T1=float16,float T2=" BYTES ",int16,uint16,int4,uint4", "axis:int=1"},
    {"QuickGelu", "X:T", "Y:T", "T=" REALS, "alpha:float=1.702"},
    {"RotaryEmbedding", "input:T position_ids:int64 cos_cache:T sin_cache:T", "output:T",
     "T=" REALS,
     "interleaved:int=0 num_heads:int=0 rotary_embedding_dim:int=0 is_packed_batching:int=0 "
     "scale:float=1"},
    {"SkipLayerNormalization", "input:T skip:T gamma:T beta?:T bias?:T",
     "output:T mean?:float inv_std_var?:float input_skip_bias_sum?:T", "T=" REALS,
     "epsilon:float=1e-12"},
    {"SkipSimplifiedLayerNormalization", "input:T skip:T gamma:T bias?:T",
     "output:T mean?:float inv_std_var?:float input_skip_bias_sum?:T", "T=" REALS,
     "epsilon:float=1e-12"},
    {"Tokenizer", "X:string", "Y:string", "",
     "mark:int! mincharnum:int! pad_value:string! separators:strings tokenexp:string"},
};

std::vector<std::string> Split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

std::string TensorOf(const std::string& element) { return "tensor(" + element + ")"; }

OpSchema::FormalParameter ParseParameter(const std::string& word) {
  const std::vector<std::string> parts = Split(word, ':');
  std::string name = parts[0];
  const auto option = name.ends_with('?')   ? OpSchema::Optional
                      : name.ends_with('*') ? OpSchema::Variadic
                                            : OpSchema::Single;
  if (option != OpSchema::Single) name.pop_back();
  const bool is_variable = std::isupper(parts[1][0]) != 0;
  return OpSchema::FormalParameter(name, "", is_variable ? parts[1] : TensorOf(parts[1]), option,
                                   /*is_homogeneous=*/option != OpSchema::Variadic);
}

OpSchema::Attribute ParseAttribute(std::string word) {
  static const std::map<std::string, AttributeProto::AttributeType> types = {
      {"int", AttributeProto::INT},       {"ints", AttributeProto::INTS},
      {"float", AttributeProto::FLOAT},   {"floats", AttributeProto::FLOATS},
      {"string", AttributeProto::STRING}, {"strings", AttributeProto::STRINGS},
  };
  const bool required = word.ends_with('!');
  if (required) word.pop_back();
  const std::vector<std::string> sides = Split(word, '=');
  const std::vector<std::string> parts = Split(sides[0], ':');
  const AttributeProto::AttributeType type = types.at(parts[1]);
  if (sides.size() == 1) return {parts[0], "", type, required};
  AttributeProto value;
  value.set_name(parts[0]);
  value.set_type(type);
  if (type == AttributeProto::INT) value.set_i(std::stoll(sides[1]));
  if (type == AttributeProto::FLOAT) value.set_f(std::stof(sides[1]));
  if (type == AttributeProto::STRING) value.set_s(sides[1]);
  return {parts[0], "", value};
}

OpSchema MakeSchema(const std::string& domain, const Signature& signature) {
  OpSchema schema;
  schema.SetName(signature.name).SetDomain(domain).SinceVersion(1);
  for (int i = 0; const std::string& word : Split(signature.inputs, ' ')) {
    schema.Input(i++, ParseParameter(word));
  }
  for (int i = 0; const std::string& word : Split(signature.outputs, ' ')) {
    schema.Output(i++, ParseParameter(word));
  }
  for (const std::string& word : Split(signature.types, ' ')) {
    const std::vector<std::string> sides = Split(word, '=');
    std::vector<std::string> tensors;
    for (const std::string& element : Split(sides[1], ',')) tensors.push_back(TensorOf(element));
    schema.TypeConstraint(sides[0], tensors, "");
  }
  for (const std::string& word : Split(signature.attributes, ' '))
    schema.Attr(ParseAttribute(word));
  schema.Finalize();
  return schema;
}

class Registry : public onnx::ISchemaRegistry {
 public:
  Registry() {
    for (const Signature& signature : kUnofficial) Add("", signature);
    for (const Signature& signature : kMicrosoft) Add("com.microsoft", signature);
  }

  const OpSchema* GetSchema(const std::string& name, int opset,
                            const std::string& domain) const override {
    if (const OpSchema* schema = onnx::OpSchemaRegistry::Schema(name, opset, domain)) return schema;
    const auto found = schemas_.find({domain, name});
    return found == schemas_.end() || opset < 1 ? nullptr : &found->second;
  }

 private:
  void Add(const std::string& domain, const Signature& signature) {
    schemas_.emplace(std::pair(domain, signature.name), MakeSchema(domain, signature));
  }

  std::map<std::pair<std::string, std::string>, OpSchema> schemas_;
};

}  // namespace

const onnx::ISchemaRegistry& Schemas() {
  static const Registry* registry = new Registry();
  return *registry;
}

}  // namespace sylvite
