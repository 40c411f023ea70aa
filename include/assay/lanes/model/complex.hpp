// cuComplex.h and hip_complex.h, which differ only in their prefix.
#pragma once

#include "vectors.hpp"

#include <cmath>

/// `suffix` is f for floats and empty for doubles.
#define ASSAY_LANES_COMPLEX_OF(prefix, Complex, Real, suffix)                                  \
  using Complex = Real##2;                                                                     \
  inline Complex make_##Complex(Real real, Real imaginary) { return {real, imaginary}; }       \
  inline Real prefix##Creal##suffix(Complex a) { return a.x; }                                 \
  inline Real prefix##Cimag##suffix(Complex a) { return a.y; }                                 \
  inline Real prefix##Cabs##suffix(Complex a) { return std::hypot(a.x, a.y); }                 \
  inline Complex prefix##Conj##suffix(Complex a) { return {a.x, -a.y}; }                       \
  inline Complex prefix##Cadd##suffix(Complex a, Complex b) { return {a.x + b.x, a.y + b.y}; } \
  inline Complex prefix##Csub##suffix(Complex a, Complex b) { return {a.x - b.x, a.y - b.y}; } \
  inline Complex prefix##Cmul##suffix(Complex a, Complex b) {                                  \
    return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};                                     \
  }                                                                                            \
  inline Complex prefix##Cfma##suffix(Complex a, Complex b, Complex c) {                       \
    return prefix##Cadd##suffix(prefix##Cmul##suffix(a, b), c);                                \
  }                                                                                            \
  inline Complex prefix##Cdiv##suffix(Complex a, Complex b) {                                  \
    const long double real = b.x;                                                              \
    const long double imaginary = b.y;                                                         \
    const long double norm = real * real + imaginary * imaginary;                              \
    return {static_cast<Real>((a.x * real + a.y * imaginary) / norm),                          \
            static_cast<Real>((a.y * real - a.x * imaginary) / norm)};                         \
  }

#define ASSAY_LANES_COMPLEX(prefix)                                                               \
  ASSAY_LANES_COMPLEX_OF(prefix, prefix##FloatComplex, float, f)                                  \
  ASSAY_LANES_COMPLEX_OF(prefix, prefix##DoubleComplex, double, )                                 \
  using prefix##Complex = float2;                                                                 \
  inline float2 make_##prefix##Complex(float real, float imaginary) { return {real, imaginary}; } \
  inline double2 prefix##ComplexFloatToDouble(float2 a) { return {a.x, a.y}; }                    \
  inline float2 prefix##ComplexDoubleToFloat(double2 a) {                                         \
    return {static_cast<float>(a.x), static_cast<float>(a.y)};                                    \
  }
