#include "frontend/operators.h"

#include <algorithm>
#include <utility>

#include "frontend/ops/control/importers.h"
#include "frontend/ops/elementwise/convert.h"
#include "frontend/ops/elementwise/importers.h"
#include "frontend/ops/layers.h"
#include "frontend/ops/microsoft/importers.h"
#include "frontend/ops/ml/importers.h"
#include "frontend/ops/nn/importers.h"
#include "frontend/ops/quantized/importers.h"
#include "frontend/ops/signal/importers.h"
#include "frontend/ops/tensor/importers.h"
#include "frontend/ops/text/importers.h"
#include "ir/math.h"
#include "ir/math/elementary.h"

namespace sylvite {
namespace {

// The last opset whose schemas the importers have been checked against.
constexpr int64_t kNewest = 29;
constexpr int64_t kNewestMl = 5;

// For an operator that computes: f16 and bf16 inputs are widened, and a first output that is a
// float gets the first input's type back.
Importer InF32(Importer importer) {
  return [importer = std::move(importer)](NodeContext& node) {
    const DType stored = Widen(node);
    Values outputs = importer(node);
    if (IsStorageOnly(stored) && IsFloat(outputs[0]->dtype())) {
      outputs[0] = Convert(node.builder(), outputs[0], stored);
    }
    return outputs;
  };
}

}  // namespace

const std::vector<OperatorRow>& OperatorTable() {
  static const std::vector<OperatorRow> table = {
      {"Abs", 1, kNewest, InF32(Unary(Abs))},
      {"Acos", 7, kNewest, InF32(Unary(Acos))},
      {"Acosh", 9, kNewest, InF32(Unary(Acosh))},
      {"Add", 1, kNewest, InF32(Binary(Fn::kAdd))},
      {"Affine", 1, kNewest, InF32(WithAlphaAndBeta("Affine"))},
      {"AffineGrid", 20, kNewest, InF32(ImportAffineGrid)},
      {"And", 1, kNewest, Binary(Fn::kAnd)},
      {"ArgMax", 1, kNewest, InF32(ArgReduction(Fn::kMax))},
      {"ArgMin", 1, kNewest, InF32(ArgReduction(Fn::kMin))},
      {"Asin", 7, kNewest, InF32(Unary(Asin))},
      {"Asinh", 9, kNewest, InF32(Unary(Asinh))},
      {"Atan", 7, kNewest, InF32(Unary(Atan))},
      {"Atanh", 9, kNewest, InF32(Unary(Atanh))},
      {"Attention", 23, kNewest, ImportAttention},
      {"AveragePool", 1, kNewest, InF32(ImportAveragePool)},
      {"BatchNormalization", 1, kNewest, InF32(ImportBatchNormalization)},
      {"Bernoulli", 15, kNewest, ImportBernoulli},
      {"BitCast", 26, kNewest, ImportBitCast},
      {"BitShift", 11, kNewest, ImportBitShift},
      {"BitwiseAnd", 18, kNewest, Binary(Fn::kAnd)},
      {"BitwiseNot", 18, kNewest, Unary(Not)},
      {"BitwiseOr", 18, kNewest, Binary(Fn::kOr)},
      {"BitwiseXor", 18, kNewest, Binary(Fn::kXor)},
      {"BlackmanWindow", 17, kNewest, CosineWindow(0.42, 0.5, 0.08)},
      {"Cast", 1, kNewest, ImportCast},
      {"CastLike", 15, kNewest, ImportCastLike},
      {"Ceil", 1, kNewest, InF32(Unary(Ceil))},
      {"Celu", 12, kNewest, InF32(ImportCelu)},
      {"CenterCropPad", 18, kNewest, ImportCenterCropPad},
      {"Clip", 1, kNewest, InF32(ImportClip)},
      {"Col2Im", 18, kNewest, InF32(ImportCol2Im)},
      {"Compress", 9, kNewest, ImportCompress},
      {"Concat", 1, kNewest, ImportConcat},
      {"ConcatFromSequence", 11, kNewest, ImportConcatFromSequence},
      {"Constant", 1, kNewest, ImportConstant},
      {"ConstantOfShape", 9, kNewest, ImportConstantOfShape},
      {"Conv", 1, kNewest, InF32(ImportConv)},
      {"ConvInteger", 10, kNewest, ImportConvInteger},
      {"ConvTranspose", 1, kNewest, InF32(ImportConvTranspose)},
      {"Cos", 7, kNewest, InF32(Unary(Cos))},
      {"Cosh", 9, kNewest, InF32(Unary(Cosh))},
      {"Crop", 1, kNewest, ImportCrop},
      {"CumProd", 26, kNewest, InF32(Cumulative(Fn::kMul))},
      {"CumSum", 11, kNewest, InF32(Cumulative(Fn::kAdd))},
      {"DeformConv", 19, kNewest, InF32(ImportDeformConv)},
      {"DepthToSpace", 1, kNewest, ImportDepthToSpace},
      {"DequantizeLinear", 10, kNewest, ImportDequantizeLinear},
      {"DequantizePacked", 29, kNewest, ImportDequantizePacked},
      {"Det", 11, kNewest, InF32(ImportDet)},
      {"DFT", 17, kNewest, ImportDft},
      {"Div", 1, kNewest, InF32(Binary(Fn::kDiv))},
      {"Dropout", 1, kNewest, ImportDropout},
      {"DynamicQuantizeLinear", 11, kNewest, ImportDynamicQuantizeLinear},
      {"DynamicSlice", 1, kNewest, ImportSlice},
      {"Einsum", 12, kNewest, InF32(ImportEinsum)},
      {"Elu", 1, kNewest, InF32(ImportElu)},
      {"Equal", 1, kNewest, InF32(Binary(Fn::kEq))},
      {"Erf", 9, kNewest, InF32(ImportErf)},
      {"Exp", 1, kNewest, InF32(Unary(Exp))},
      {"Expand", 8, kNewest, ImportExpand},
      {"Expm1", 29, kNewest, InF32(Unary(Expm1))},
      {"EyeLike", 9, kNewest, ImportEyeLike},
      {"Flatten", 1, kNewest, ImportFlatten},
      {"Floor", 1, kNewest, InF32(Unary(Floor))},
      {"Gather", 1, kNewest, ImportGather},
      {"GatherElements", 11, kNewest, ImportGatherElements},
      {"GatherND", 11, kNewest, ImportGatherND},
      {"Gelu", 20, kNewest, InF32(ImportGelu)},
      {"Gemm", 1, kNewest, InF32(ImportGemm)},
      {"GlobalAveragePool", 1, kNewest, InF32(ImportGlobalAveragePool)},
      {"GlobalLpPool", 1, kNewest, InF32(ImportGlobalLpPool)},
      {"GlobalMaxPool", 1, kNewest, InF32(ImportGlobalMaxPool)},
      {"Greater", 1, kNewest, InF32(SwappedBinary(Fn::kLt))},
      {"GreaterOrEqual", 12, kNewest, InF32(SwappedBinary(Fn::kLe))},
      {"GridSample", 16, kNewest, InF32(ImportGridSample)},
      {"GroupNormalization", 18, kNewest, InF32(ImportGroupNormalization)},
      {"GRU", 1, kNewest, ImportGru},
      {"HammingWindow", 17, kNewest, ImportHammingWindow},
      {"HannWindow", 17, kNewest, CosineWindow(0.5, 0.5, 0)},
      {"Hardmax", 1, kNewest, InF32(ImportHardmax)},
      {"HardSigmoid", 1, kNewest, InF32(ImportHardSigmoid)},
      {"HardSwish", 14, kNewest, InF32(ImportHardSwish)},
      {"Identity", 1, kNewest, ImportIdentity},
      {"If", 1, kNewest, ImportIf},
      {"ImageScaler", 1, kNewest, InF32(ImportImageScaler)},
      {"InstanceNormalization", 1, kNewest, InF32(ImportInstanceNormalization)},
      {"IsInf", 10, kNewest, InF32(ImportIsInf)},
      {"IsNaN", 9, kNewest, InF32(Unary(IsNaN))},
      {"LayerNormalization", 1, kNewest, ImportLayerNormalization},
      {"LeakyRelu", 1, kNewest, InF32(ImportLeakyRelu)},
      {"Less", 1, kNewest, InF32(Binary(Fn::kLt))},
      {"LessOrEqual", 12, kNewest, InF32(Binary(Fn::kLe))},
      {"Log", 1, kNewest, InF32(Unary(Log))},
      {"Log1p", 29, kNewest, InF32(Unary(Log1p))},
      {"LogSoftmax", 1, kNewest, InF32(ImportLogSoftmax)},
      {"Loop", 1, kNewest, ImportLoop},
      {"LpNormalization", 1, kNewest, InF32(ImportLpNormalization)},
      {"LpPool", 1, kNewest, InF32(ImportLpPool)},
      {"LRN", 1, kNewest, InF32(ImportLrn)},
      {"LSTM", 1, kNewest, ImportLstm},
      {"MatMul", 1, kNewest, InF32(ImportMatMul)},
      {"MatMulInteger", 10, kNewest, ImportMatMulInteger},
      {"Max", 1, kNewest, InF32(Variadic(Fn::kMax))},
      {"MaxPool", 1, kNewest, InF32(ImportMaxPool)},
      {"MaxRoiPool", 1, kNewest, InF32(ImportMaxRoiPool)},
      {"MaxUnpool", 9, kNewest, ImportMaxUnpool},
      {"Mean", 1, kNewest, InF32(ImportMean)},
      {"MeanVarianceNormalization", 1, kNewest, InF32(ImportMeanVarianceNormalization)},
      {"MelWeightMatrix", 17, kNewest, ImportMelWeightMatrix},
      {"Min", 1, kNewest, InF32(Variadic(Fn::kMin))},
      {"Mish", 18, kNewest, InF32(ImportMish)},
      {"Mod", 10, kNewest, InF32(ImportMod)},
      {"Mul", 1, kNewest, InF32(Binary(Fn::kMul))},
      {"Multinomial", 7, kNewest, ImportMultinomial},
      {"Neg", 1, kNewest, InF32(Unary(Neg))},
      {"NonMaxSuppression", 10, kNewest, ImportNonMaxSuppression},
      {"NonZero", 9, kNewest, ImportNonZero},
      {"Not", 1, kNewest, Unary(Not)},
      {"OneHot", 9, kNewest, ImportOneHot},
      {"Optional", 15, kNewest, ImportOptional},
      {"OptionalGetElement", 15, kNewest, ImportOptionalGetElement},
      {"OptionalHasElement", 15, kNewest, ImportOptionalHasElement},
      {"Or", 1, kNewest, Binary(Fn::kOr)},
      {"Pad", 1, kNewest, ImportPad},
      {"ParametricSoftplus", 1, kNewest, InF32(WithAlphaAndBeta("ParametricSoftplus"))},
      {"Pow", 1, kNewest, InF32(ImportPow)},
      {"PRelu", 1, kNewest, InF32(ImportPRelu)},
      {"QLinearConv", 10, kNewest, ImportQLinearConv},
      {"QLinearMatMul", 10, kNewest, ImportQLinearMatMul},
      {"QuantizeLinear", 10, kNewest, ImportQuantizeLinear},
      {"RandomNormal", 1, kNewest, ImportRandomNormal},
      {"RandomNormalLike", 1, kNewest, ImportRandomNormal},
      {"RandomUniform", 1, kNewest, ImportRandomUniform},
      {"RandomUniformLike", 1, kNewest, ImportRandomUniform},
      {"Range", 11, kNewest, InF32(ImportRange)},
      {"Reciprocal", 1, kNewest, InF32(Unary(Reciprocal))},
      {"ReduceL1", 1, kNewest, InF32(ImportReduceL1)},
      {"ReduceL2", 1, kNewest, InF32(ImportReduceL2)},
      {"ReduceLogSum", 1, kNewest, InF32(ImportReduceLogSum)},
      {"ReduceLogSumExp", 1, kNewest, InF32(ImportReduceLogSumExp)},
      {"ReduceMax", 1, kNewest, InF32(Reduction(Fn::kMax))},
      {"ReduceMean", 1, kNewest, InF32(ImportReduceMean)},
      {"ReduceMin", 1, kNewest, InF32(Reduction(Fn::kMin))},
      {"ReduceProd", 1, kNewest, InF32(Reduction(Fn::kMul))},
      {"ReduceSum", 1, kNewest, InF32(Reduction(Fn::kAdd))},
      {"ReduceSumSquare", 1, kNewest, InF32(ImportReduceSumSquare)},
      {"RegexFullMatch", 20, kNewest, ImportRegexFullMatch},
      {"Relu", 1, kNewest, InF32(ImportRelu)},
      {"Reshape", 1, kNewest, ImportReshape},
      {"Resize", 10, kNewest, ImportResize},
      {"ReverseSequence", 10, kNewest, ImportReverseSequence},
      {"RMSNormalization", 23, kNewest, ImportRmsNormalization},
      {"RNN", 1, kNewest, ImportRnn},
      {"RoiAlign", 10, kNewest, InF32(ImportRoiAlign)},
      {"Round", 11, kNewest, InF32(Unary(Round))},
      {"Scale", 1, kNewest, InF32(ImportScale)},
      {"ScaledTanh", 1, kNewest, InF32(WithAlphaAndBeta("ScaledTanh"))},
      {"Scan", 8, kNewest, ImportScan},
      {"Scatter", 9, kNewest, ImportScatterElements},
      {"ScatterElements", 11, kNewest, ImportScatterElements},
      {"ScatterND", 11, kNewest, ImportScatterND},
      {"Selu", 1, kNewest, InF32(ImportSelu)},
      {"SequenceAt", 11, kNewest, ImportSequenceAt},
      {"SequenceConstruct", 11, kNewest, ImportSequenceConstruct},
      {"SequenceEmpty", 11, kNewest, ImportSequenceEmpty},
      {"SequenceErase", 11, kNewest, ImportSequenceErase},
      {"SequenceInsert", 11, kNewest, ImportSequenceInsert},
      {"SequenceLength", 11, kNewest, ImportSequenceLength},
      {"SequenceMap", 17, kNewest, ImportSequenceMap},
      {"Shape", 1, kNewest, ImportShape},
      {"Shrink", 9, kNewest, InF32(ImportShrink)},
      {"Sigmoid", 1, kNewest, InF32(Unary(Sigmoid))},
      {"Sign", 9, kNewest, InF32(ImportSign)},
      {"SimplifiedLayerNormalization", 1, kNewest, ImportRmsNormalization},
      {"Sin", 7, kNewest, InF32(Unary(Sin))},
      {"Sinh", 9, kNewest, InF32(Unary(Sinh))},
      {"Size", 1, kNewest, ImportSize},
      {"Slice", 1, kNewest, ImportSlice},
      {"Softmax", 1, kNewest, InF32(ImportSoftmax)},
      {"Softplus", 1, kNewest, InF32(Unary(Softplus))},
      {"Softsign", 1, kNewest, InF32(ImportSoftsign)},
      {"SpaceToDepth", 1, kNewest, ImportSpaceToDepth},
      {"Split", 1, kNewest, ImportSplit},
      {"SplitToSequence", 11, kNewest, ImportSplitToSequence},
      {"Sqrt", 1, kNewest, InF32(ImportSqrt)},
      {"Squeeze", 1, kNewest, ImportSqueeze},
      {"STFT", 17, kNewest, InF32(ImportStft)},
      {"StringConcat", 20, kNewest, ImportStringConcat},
      {"StringNormalizer", 10, kNewest, ImportStringNormalizer},
      {"StringSplit", 20, kNewest, ImportStringSplit},
      {"Sub", 1, kNewest, InF32(Binary(Fn::kSub))},
      {"Sum", 1, kNewest, InF32(Variadic(Fn::kAdd))},
      {"Swish", 24, kNewest, InF32(ImportSwish)},
      {"Tan", 7, kNewest, InF32(Unary(Tan))},
      {"Tanh", 1, kNewest, InF32(ImportTanh)},
      {"TensorScatter", 24, kNewest, ImportTensorScatter},
      {"TfIdfVectorizer", 9, kNewest, ImportTfIdfVectorizer},
      {"ThresholdedRelu", 1, kNewest, InF32(ImportThresholdedRelu)},
      {"Tile", 1, kNewest, ImportTile},
      {"TopK", 1, kNewest, ImportTopK},
      {"Transpose", 1, kNewest, ImportTranspose},
      {"Trilu", 14, kNewest, ImportTrilu},
      {"Unique", 11, kNewest, ImportUnique},
      {"Unsqueeze", 1, kNewest, ImportUnsqueeze},
      {"Upsample", 1, kNewest, ImportUpsample},
      {"Where", 9, kNewest, ImportWhere},
      {"Xor", 1, kNewest, Binary(Fn::kXor)},
      {"ai.onnx.ml.ArrayFeatureExtractor", 1, kNewestMl, ImportArrayFeatureExtractor},
      {"ai.onnx.ml.Binarizer", 1, kNewestMl, ImportBinarizer},
      {"ai.onnx.ml.CastMap", 1, kNewestMl, ImportCastMap},
      {"ai.onnx.ml.CategoryMapper", 1, kNewestMl, ImportCategoryMapper},
      {"ai.onnx.ml.DictVectorizer", 1, kNewestMl, ImportDictVectorizer},
      {"ai.onnx.ml.FeatureVectorizer", 1, kNewestMl, ImportFeatureVectorizer},
      {"ai.onnx.ml.Imputer", 1, kNewestMl, ImportImputer},
      {"ai.onnx.ml.LabelEncoder", 1, kNewestMl, ImportLabelEncoder},
      {"ai.onnx.ml.LinearClassifier", 1, kNewestMl, ImportLinearClassifier},
      {"ai.onnx.ml.LinearRegressor", 1, kNewestMl, ImportLinearRegressor},
      {"ai.onnx.ml.Normalizer", 1, kNewestMl, ImportNormalizer},
      {"ai.onnx.ml.OneHotEncoder", 1, kNewestMl, ImportOneHotEncoder},
      {"ai.onnx.ml.Scaler", 1, kNewestMl, ImportScaler},
      {"ai.onnx.ml.SVMClassifier", 1, kNewestMl, ImportSvmClassifier},
      {"ai.onnx.ml.SVMRegressor", 1, kNewestMl, ImportSvmRegressor},
      {"ai.onnx.ml.TreeEnsemble", 5, kNewestMl, ImportTreeEnsemble},
      {"ai.onnx.ml.TreeEnsembleClassifier", 1, 4, ImportTreeEnsembleClassifier},
      {"ai.onnx.ml.TreeEnsembleRegressor", 1, 4, ImportTreeEnsembleRegressor},
      {"ai.onnx.ml.ZipMap", 1, kNewestMl, ImportZipMap},
      {"ai.onnx.preview.FlexAttention", 1, 1, ImportFlexAttention},
      {"ai.onnx.preview.training.Adagrad", 1, 1, ImportAdagrad},
      {"ai.onnx.preview.training.Adam", 1, 1, ImportAdam},
      {"ai.onnx.preview.training.Momentum", 1, 1, ImportMomentum},
      {"com.microsoft.Attention", 1, 1, microsoft::ImportAttention},
      {"com.microsoft.BiasGelu", 1, 1, microsoft::ImportBiasGelu},
      {"com.microsoft.DequantizeLinear", 1, 1, ImportDequantizeLinear},
      {"com.microsoft.DynamicQuantizeLSTM", 1, 1, ImportLstm},
      {"com.microsoft.DynamicQuantizeMatMul", 1, 1, ImportDynamicQuantizeMatMul},
      {"com.microsoft.EmbedLayerNormalization", 1, 1, microsoft::ImportEmbedLayerNormalization},
      {"com.microsoft.FastGelu", 1, 1, microsoft::ImportFastGelu},
      {"com.microsoft.FusedConv", 1, 1, microsoft::ImportFusedConv},
      {"com.microsoft.FusedGemm", 1, 1, microsoft::ImportFusedGemm},
      {"com.microsoft.FusedMatMul", 1, 1, microsoft::ImportFusedMatMul},
      {"com.microsoft.GatherBlockQuantized", 1, 1, ImportGatherBlockQuantized},
      {"com.microsoft.Gelu", 1, 1, microsoft::ImportGelu},
      {"com.microsoft.GroupQueryAttention", 1, 1, microsoft::ImportGroupQueryAttention},
      {"com.microsoft.MatMulIntegerToFloat", 1, 1, ImportMatMulIntegerToFloat},
      {"com.microsoft.MatMulNBits", 1, 1, ImportMatMulNBits},
      {"com.microsoft.MultiHeadAttention", 1, 1, microsoft::ImportMultiHeadAttention},
      {"com.microsoft.NhwcMaxPool", 1, 1, ImportNhwcMaxPool},
      {"com.microsoft.QAttention", 1, 1, microsoft::ImportQAttention},
      {"com.microsoft.QEmbedLayerNormalization", 1, 1, microsoft::ImportQEmbedLayerNormalization},
      {"com.microsoft.QGemm", 1, 1, ImportQGemm},
      {"com.microsoft.QLinearAdd", 1, 1, QLinearBinary(Fn::kAdd)},
      {"com.microsoft.QLinearAveragePool", 1, 1, ImportQLinearAveragePool},
      {"com.microsoft.QLinearConcat", 1, 1, ImportQLinearConcat},
      {"com.microsoft.QLinearConv", 1, 1, ImportChannelsLastQLinearConv},
      {"com.microsoft.QLinearGlobalAveragePool", 1, 1, QLinearUnary(ImportGlobalAveragePool)},
      {"com.microsoft.QLinearLeakyRelu", 1, 1, QLinearUnary(ImportLeakyRelu)},
      {"com.microsoft.QLinearMul", 1, 1, QLinearBinary(Fn::kMul)},
      {"com.microsoft.QLinearSigmoid", 1, 1, QLinearUnary(Unary(Sigmoid))},
      {"com.microsoft.QLinearSoftmax", 1, 1, ImportQLinearSoftmax},
      {"com.microsoft.QLinearWhere", 1, 1, ImportQLinearWhere},
      {"com.microsoft.QuantizeLinear", 1, 1, ImportQuantizeLinear},
      {"com.microsoft.QuickGelu", 1, 1, microsoft::ImportQuickGelu},
      {"com.microsoft.RotaryEmbedding", 1, 1, microsoft::ImportRotaryEmbedding},
      {"com.microsoft.SkipLayerNormalization", 1, 1, microsoft::ImportSkipLayerNormalization},
      {"com.microsoft.SkipSimplifiedLayerNormalization", 1, 1,
       microsoft::ImportSkipSimplifiedLayerNormalization},
      {"com.microsoft.Tokenizer", 1, 1, ImportTokenizer},
  };
  return table;
}

const Importer* FindImporter(std::string_view name, int64_t opset) {
  for (const OperatorRow& row : OperatorTable()) {
    if (row.name == name && row.first_opset <= opset && opset <= row.last_opset) {
      return &row.importer;
    }
  }
  return nullptr;
}

const Importer* FindImporter(const ModelNode& node) {
  if (node.op_type.find('.') != std::string::npos) return nullptr;
  return FindImporter(node.domain.empty() ? node.op_type : node.domain + "." + node.op_type,
                      node.opset);
}

bool IsKnownDomain(std::string_view domain) {
  return domain.empty() || std::ranges::any_of(OperatorTable(), [&](const OperatorRow& row) {
           const size_t dot = row.name.rfind('.');
           return dot != std::string_view::npos && row.name.substr(0, dot) == domain;
         });
}

}  // namespace sylvite
