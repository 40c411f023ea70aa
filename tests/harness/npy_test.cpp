#include "harness/problem/npy.hpp"
#include "device/cpu/cpu_device.hpp"
#include "device/formats.hpp"
#include "support/files.hpp"
#include "support/npy.hpp"
#include "support/property.hpp"

namespace assay::test {
namespace {

using testing::ElementsAre;

class NpyFile : public testing::Test {
 protected:
  template <class T>
  std::vector<T> read(const std::string& bytes) {
    const fs::path file = folder_.write("x.npy", bytes);
    std::vector<T> values(read_npy_header(file).size);
    read_npy(file, {values.data(), detail::element_type_of<T>, values.size()});
    return values;
  }

 private:
  TempFolder folder_;
};

TEST(SavedNpy, EveryTypeComesBackBitForBit) {
  const TempFolder folder;
  CpuDevice device;
  expect_property([&] {
    const auto type = static_cast<ElementType>(
        *rc::gen::resize(100, rc::gen::inRange(0, static_cast<int>(ElementType::structure))));
    const Shape shape{*rc::gen::inRange<std::size_t>(1, 9), *rc::gen::inRange<std::size_t>(1, 9)};
    const std::size_t size = shape[0] * shape[1];
    std::vector<std::uint64_t> saved(size);
    std::vector<std::uint64_t> loaded(size);
    const Format& format = format_of(type);
    device.generate({saved.data(), type, size}, {.low = format.lowest / 2,
                                                 .high = format.highest / 2 + 1,
                                                 .seed = *rc::gen::arbitrary<std::uint64_t>()});
    write_npy(folder.path() / "x.npy", {saved.data(), type, size}, shape);
    read_npy(folder.path() / "x.npy", {loaded.data(), type, size});
    RC_ASSERT(loaded == saved);
    RC_ASSERT(read_npy_header(folder.path() / "x.npy").shape == shape);
  });
}

TEST_F(NpyFile, OrderEndiannessAndTypeDoNotChangeTheValues) {
  EXPECT_THAT(read<float>(npy_file<double>("<f8", "(2, 3)", {1, 2, 3, 4, 5, 6})),
              ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_THAT(read<float>(npy_file<int>("<i4", "(2, 3)", {1, 4, 2, 5, 3, 6}, true)),
              ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_THAT(read<int>(npy_file<std::uint16_t>(">u2", "(2L,)", {0x0100, 0x0001})),
              ElementsAre(1, 256));
  EXPECT_THAT(read<double>(npy_file<std::uint16_t>("<f2", "()", {0xC100})), ElementsAre(-2.5));
  EXPECT_THAT(read<std::int64_t>(npy_file<std::uint64_t>("<u8", "(1,)", {INT64_MAX})),
              ElementsAre(INT64_MAX));
}

TEST_F(NpyFile, WhatCannotBeReadNamesItsCause) {
  const auto reading = [&](const std::string& bytes) {
    return [=, this] { read<std::int8_t>(bytes); };
  };
  EXPECT_THAT(reading("1.0,2.0\n3.0,4.0\n"), refuses_with("not a .npy file"));
  EXPECT_THAT(reading(npy_file<int>("<i4", "(3,)", {1, 2})), refuses_with("cut short"));
  EXPECT_THAT(reading(npy_file<int>("<i4", "(4294967296, 4294967296)", {1})),
              refuses_with("cut short"));
  EXPECT_THAT(reading(npy_file<int>("<i4", "(0,)", {})), refuses_with("at least one element"));
  EXPECT_THAT(reading(npy_file<double>("<c8", "(1,)", {0})), refuses_with("type '<c8'"));
  EXPECT_THAT(reading(npy_file<int>("<i4", "(1,)", {128})), refuses_with("holds 128"));
  EXPECT_THAT(reading(npy_file<float>("<f4", "(1,)", {0.5})), refuses_with("holds 0.5"));
}

TEST_F(NpyFile, ADamagedFileIsReadWithinItsLengthOrRefused) {
  expect_property([&](char byte) {
    std::string bytes = npy_file<float>("<f4", "(2, 2)", {1, 2, 3, 4});
    bytes[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, bytes.size()))] = byte;
    bytes.resize(bytes.size() - *rc::gen::element<std::size_t>(0, 0, 1, 20, 80));
    try {
      RC_ASSERT(read<double>(bytes).size() <= bytes.size());
    } catch (const Error& error) {
      RC_ASSERT(error.verdict() == Verdict::bad_input);
    }
  });
}

}  // namespace
}  // namespace assay::test
