#include "driver/data/npy.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <llvm/Support/Base64.h>

#include "frontend/file/string_tensor.h"
#include "support/error.h"

namespace sylvite {
namespace {

std::string FromBase64(const char* text) {
  std::vector<char> bytes;
  llvm::cantFail(llvm::decodeBase64(text, bytes));
  return {bytes.begin(), bytes.end()};
}

auto Says(const std::string& words) {
  return testing::ThrowsMessage<UserError>(testing::HasSubstr(words));
}

Tensor OneToSix(DType dtype) { return Tensor::FromInts(dtype, {2, 3}, {1, 2, 3, 4, 5, 6}); }

// With a = numpy.arange(1, 7).reshape(2, 3): savez_compressed(x=a.astype("f4"), flag=True).
std::string CompressedArchive() {
  return FromBase64(
      "UEsDBC0AAAAIAAAAIQB8nN6i//////////8FABQAeC5ucHkBABAAmAAAAAAAAABYAAAAAAAAAJvsF+obEMnIUMZQ"
      "rZ6SWpxcpG6loG6TZqKuo6Cell9UUpSYF59flJIKEndLzClOBYoXZyQWpAL5GkY6CsaaOgq1CmQDLgaGBnsGBgYH"
      "IALiBiBeAMQHHABQSwMELQAAAAgAAAAhAIIt+NP//////////wgAFABmbGFnLm5weQEAEACBAAAAAAAAAEMAAAAA"
      "AAAAm+wX6hsQychQxlCtnpJanFykbqWgXpNkqK6joJ6WX1RSlJgXn1+UkgoSd0vMKU4FihdnJBakAvkamjoKtQoU"
      "AS5GAFBLAQItAy0AAAAIAAAAIQB8nN6iWAAAAJgAAAAFAAAAAAAAAAAAAACAAQAAAAB4Lm5weVBLAQItAy0AAAAI"
      "AAAAIQCCLfjTQwAAAIEAAAAIAAAAAAAAAAAAAACAAY8AAABmbGFnLm5weVBLBQYAAAAAAgACAGkAAAAMAQAAAAA=");
}

TEST(Npy, ReadsFortranOrderAndBigEndian) {
  // save(asfortranarray(a.astype(">i2")))
  const std::string bytes = FromBase64(
      "k05VTVBZAQB2AHsnZGVzY3InOiAnPmkyJywgJ2ZvcnRyYW5fb3JkZXInOiBUcnVlLCAnc2hhcGUnOiAoMiwgMyks"
      "IH0gICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgIAoAAQAE"
      "AAIABQADAAY=");
  EXPECT_EQ(DecodeNpy(bytes), OneToSix(DType::kI16));
}

TEST(Npy, ReadsArchives) {
  const std::vector<NamedTensor> arrays = DecodeNpz(CompressedArchive());
  ASSERT_EQ(arrays.size(), 2);
  EXPECT_EQ(arrays[0].name, "x");
  EXPECT_EQ(arrays[0].tensor, OneToSix(DType::kF32));
  EXPECT_EQ(arrays[1].tensor, Tensor::FromInts(DType::kBool, {}, {1}));

  // savez(x=a.astype("u1"))
  const std::string stored = FromBase64(
      "UEsDBC0AAAAAAAAAIQAQJsp+//////////8FABQAeC5ucHkBABAAhgAAAAAAAACGAAAAAAAAAJNOVU1QWQEAdgB7"
      "J2Rlc2NyJzogJ3x1MScsICdmb3J0cmFuX29yZGVyJzogRmFsc2UsICdzaGFwZSc6ICgyLCAzKSwgfSAgICAgICAg"
      "ICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAKAQIDBAUGUEsBAi0DLQAA"
      "AAAAAAAhABAmyn6GAAAAhgAAAAUAAAAAAAAAAAAAAIABAAAAAHgubnB5UEsFBgAAAAABAAEAMwAAAL0AAAAAAA==");
  EXPECT_EQ(DecodeNpz(stored).at(0).tensor, OneToSix(DType::kU8));
}

TEST(Npy, ReadsWhatItWrites) {
  for (const Tensor& tensor : {OneToSix(DType::kF16), OneToSix(DType::kU64),
                               Tensor(DType::kF64, {}), Tensor(DType::kBool, {0})}) {
    EXPECT_EQ(DecodeNpy(EncodeNpy(tensor)), tensor);
  }
  EXPECT_EQ(DecodeNpy(EncodeNpy(OneToSix(DType::kBF16))), OneToSix(DType::kF32));
}

TEST(Npy, TypesThatNumPyLacksComeBackOnlyIfExact) {
  for (DType dtype : {DType::kBF16, DType::kF8E4M3FN, DType::kI4, DType::kU2}) {
    EXPECT_EQ(FromNumPyType(DecodeNpy(EncodeNpy(OneToSix(dtype))), dtype), OneToSix(dtype));
  }
  EXPECT_EQ(FromNumPyType(OneToSix(DType::kF32), DType::kF4E2M1), OneToSix(DType::kF32));
}

TEST(Npy, RefusesDamagedFiles) {
  std::string array = EncodeNpy(OneToSix(DType::kF32));
  std::string archive = CompressedArchive();
  for (size_t size = 0; size < array.size(); ++size) {
    EXPECT_THROW(DecodeNpy(array.substr(0, size)), UserError);
    EXPECT_THROW(DecodeNpz(archive.substr(0, size)), UserError);
  }
  archive[90] ^= 1;
  EXPECT_THAT([&] { DecodeNpz(archive); }, Says("damaged"));
  for (const auto& [before, after, words] :
       {std::tuple("<f4", "<c4", "is not supported"),
        std::tuple("<f4", "<U0", "is not supported"),  // No bytes would back its elements.
        std::tuple("<f4", "|V1", "it does not say which 8-bit or smaller type it holds"),
        std::tuple("sha", "the", "its header has no 'shape' of a plain array")}) {
    EXPECT_THAT([&] { DecodeNpy(std::string(array).replace(array.find(before), 3, after)); },
                testing::ThrowsMessage<UserError>(testing::HasSubstr(words)));
  }
}

TEST(Npy, HoldsStringsAsUnicodeOrElseAsBytes) {
  for (const auto& [last, type] : {std::pair("é😀", "'<U"), std::pair("\xff", "'|S")}) {
    const Tensor strings = MakeStrings({2, 2}, {"a", "", "long", last});
    EXPECT_THAT(EncodeNpy(strings), testing::HasSubstr(type));
    EXPECT_EQ(DecodeNpy(EncodeNpy(strings)), strings);
  }
}

TEST(Npy, RefusesAStringThatIsNotUnicode) {
  std::string array = EncodeNpy(MakeStrings({"a", "b"}));
  array.back() = '\x7f';
  EXPECT_THAT([&] { DecodeNpy(array); }, Says("string 1 is not Unicode"));
}

TEST(Npy, RefusesTooManyElements) {
  std::string array = EncodeNpy(Tensor(DType::kU8, {0, 1'000'000'000}));
  array[array.find("(0") + 1] = '9';
  EXPECT_THAT([&] { DecodeNpy(array); }, Says("it has more than 2147483647 elements"));
}

TEST(Npy, RefusesOtherCompression) {
  std::string archive = CompressedArchive();
  constexpr size_t kMethod = 10;
  archive[archive.find("PK\1\2") + kMethod] = 12;  // bzip2
  EXPECT_THAT([&] { DecodeNpz(archive); }, Says("compressed in a way that NumPy does not use"));
}

// Past 2 GiB, Python's zipfile moves sizes and offsets to the zip64 extension. This small archive
// was written with that limit lowered to 8 bytes.
TEST(Npy, ReadsZip64) {
  const std::vector<NamedTensor> arrays = DecodeNpz(FromBase64(
      "UEsDBC0AAAAAAAAAIQAHDvGe//////////8FABQAeC5ucHkBABAATAAAAAAAAABMAAAAAAAAAJNOVU1QWQEAPAB7"
      "J2Rlc2NyJzogJ3x1MScsICdmb3J0cmFuX29yZGVyJzogRmFsc2UsICdzaGFwZSc6ICgyLCAzKSwgfQoBAgMEBQZQ"
      "SwMELQAAAAAAAAAhAAcO8Z7//////////wUAFAB5Lm5weQEAEABMAAAAAAAAAEwAAAAAAAAAk05VTVBZAQA8AHsn"
      "ZGVzY3InOiAnfHUxJywgJ2ZvcnRyYW5fb3JkZXInOiBGYWxzZSwgJ3NoYXBlJzogKDIsIDMpLCB9CgECAwQFBlBL"
      "AQItAy0AAAAAAAAAIQAHDvGe//////////8FABQAAAAAAAAAAACAAQAAAAB4Lm5weQEAEABMAAAAAAAAAEwAAAAA"
      "AAAAUEsBAi0DLQAAAAAAAAAhAAcO8Z7//////////wUAHAAAAAAAAAAAAIAB/////3kubnB5AQAYAEwAAAAAAAAA"
      "TAAAAAAAAACDAAAAAAAAAFBLBgYsAAAAAAAAAC0ALQAAAAAAAAAAAAIAAAAAAAAAAgAAAAAAAACWAAAAAAAAAAYB"
      "AAAAAAAAUEsGBwAAAACcAQAAAAAAAAEAAABQSwUGAAAAAAIAAgCWAAAABgEAAAAA"));
  ASSERT_EQ(arrays.size(), 2);
  EXPECT_EQ(arrays[1].name, "y");
  EXPECT_EQ(arrays[1].tensor, OneToSix(DType::kU8));
}

}  // namespace
}  // namespace sylvite
