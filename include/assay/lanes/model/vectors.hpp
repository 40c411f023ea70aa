// float4 and its kin, with the vendors' sizes and alignments.
#pragma once

// NOLINTBEGIN(readability-identifier-naming,bugprone-macro-parentheses): the vendors' names.
#define ASSAY_LANES_VECTORS(name, T)                                            \
  struct name##1 { T x; };                                                      \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                            \
  struct name##3 { T x, y, z; };                                                \
  struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; }; \
  constexpr name##1 make_##name##1(T x) { return {x}; }                         \
  constexpr name##2 make_##name##2(T x, T y) { return {x, y}; }                 \
  constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }         \
  constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }

ASSAY_LANES_VECTORS(char, signed char)
ASSAY_LANES_VECTORS(uchar, unsigned char)
ASSAY_LANES_VECTORS(short, short)
ASSAY_LANES_VECTORS(ushort, unsigned short)
ASSAY_LANES_VECTORS(int, int)
ASSAY_LANES_VECTORS(uint, unsigned)
ASSAY_LANES_VECTORS(long, long)
ASSAY_LANES_VECTORS(ulong, unsigned long)
ASSAY_LANES_VECTORS(longlong, long long)
ASSAY_LANES_VECTORS(ulonglong, unsigned long long)
ASSAY_LANES_VECTORS(float, float)
ASSAY_LANES_VECTORS(double, double)
#undef ASSAY_LANES_VECTORS

struct dim3 {
  unsigned x;
  unsigned y;
  unsigned z;

  constexpr dim3(unsigned across = 1, unsigned down = 1, unsigned deep = 1)
      : x(across), y(down), z(deep) {}
  constexpr dim3(uint3 all) : x(all.x), y(all.y), z(all.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};
// NOLINTEND(readability-identifier-naming,bugprone-macro-parentheses)
