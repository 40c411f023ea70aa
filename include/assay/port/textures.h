// Textures and surfaces by plain loads, for GPUs that have no texture units. Each name is HIP's
// with "soft" in place of "hip". Filtering follows CUDA's programming guide, with 8-bit weights.
// There are no mipmaps, half-precision texels or sRGB, and a cube's faces do not blend.
#pragma once

#include "texture_objects.h"

// The names and handles are the vendors', and it needs no more than C++17.
// NOLINTBEGIN(readability-identifier-naming,performance-enum-size,performance-no-int-to-ptr)
// NOLINTBEGIN(readability-redundant-typename,bugprone-return-const-ref-from-parameter)
#if defined(__HIPCC__) || defined(__CUDACC__)

namespace texture_detail {

__device__ inline const Sampler& sampler_of(unsigned long long object) {
  return *reinterpret_cast<const Sampler*>(object);
}

__device__ inline const Sampler& sampler_of(const Sampler& reference) { return reference; }

/// Negative for the border. Wrapping and mirroring need normalised coordinates.
__device__ inline int texel_at(const Sampler& sampler, int axis, int index, int length) {
  const softTextureAddressMode mode = sampler.addressMode[axis];
  if (mode == softAddressModeBorder) {
    return index < length ? index : -1;
  }
  if (mode == softAddressModeClamp || sampler.normalizedCoords == 0) {
    return min(max(index, 0), length - 1);
  }
  const int period = mode == softAddressModeWrap ? length : 2 * length;
  const int within = (index % period + period) % period;
  return within < length ? within : period - 1 - within;
}

__device__ inline char* address_of(const softArray& array, size_t byte, int y, int z) {
  return array.texels + (z * array.extent.height + y) * array.pitch + byte;
}

/// A channel as a number, whatever its format.
__device__ inline double channel_of(const Sampler& sampler, const char* texel, int channel) {
  const int bits = sampler.array.format.x;
  const char* const bytes = texel + channel * bits / 8;
  if (static_cast<size_t>(channel * bits / 8) >= sampler.array.texel_bytes) {
    return 0;
  }
  if (sampler.array.format.f == softChannelFormatKindFloat) {
    return *reinterpret_cast<const float*>(bytes);
  }
  long long whole = 0;
  for (int byte = 0; byte < bits / 8; ++byte) {
    whole |= static_cast<long long>(static_cast<unsigned char>(bytes[byte])) << 8 * byte;
  }
  const bool is_signed = sampler.array.format.f == softChannelFormatKindSigned;
  const long long most = (1LL << (is_signed ? bits - 1 : bits)) - 1;
  whole -= whole > most ? 1LL << bits : 0;
  return sampler.readMode == softReadModeNormalizedFloat
             ? fmax(static_cast<double>(whole) / static_cast<double>(most), -1.0)
             : static_cast<double>(whole);
}

template <class T>
struct Blend {
  using Component = typename Texel<T>::Component;
  static constexpr int channels = sizeof(T) / sizeof(Component);

  __device__ void add(const Sampler& sampler, const int (&at)[3], float weight) {
    const bool is_border = at[0] < 0 || at[1] < 0 || at[2] < 0;
    for (int channel = 0; channel < channels; ++channel) {
      sums[channel] +=
          weight * (is_border
                        ? sampler.borderColor[channel]
                        : channel_of(sampler,
                                     address_of(sampler.array, at[0] * sampler.array.texel_bytes,
                                                at[1], at[2]),
                                     channel));
    }
  }

  __device__ T value() const {
    T result;
    for (int channel = 0; channel < channels; ++channel) {
      reinterpret_cast<Component*>(&result)[channel] = static_cast<Component>(sums[channel]);
    }
    return result;
  }

  double sums[channels] = {};
};

template <class T>
__device__ T fetch(const Sampler& sampler, const int (&at)[3]) {
  if (at[0] >= 0 && at[1] >= 0 && at[2] >= 0 && sampler.readMode == softReadModeElementType &&
      sampler.array.texel_bytes == sizeof(T)) {
    return *reinterpret_cast<const T*>(address_of(sampler.array, at[0] * sizeof(T), at[1], at[2]));
  }
  Blend<T> blend;
  blend.add(sampler, at, 1);
  return blend.value();
}

template <class T, int axes>
__device__ T sample(const Sampler& sampler, const float (&position)[axes], int layer = 0) {
  const softExtent& extent = sampler.array.extent;
  const int lengths[] = {static_cast<int>(extent.width), static_cast<int>(extent.height),
                         static_cast<int>(extent.depth)};
  const bool is_linear = sampler.filterMode == softFilterModeLinear;
  int first[axes];
  float weights[axes];
  for (int axis = 0; axis < axes; ++axis) {
    const float place =
        position[axis] * static_cast<float>(sampler.normalizedCoords != 0 ? lengths[axis] : 1) -
        (is_linear ? 0.5F : 0);
    first[axis] = static_cast<int>(fminf(fmaxf(floorf(place), -1e9F), 1e9F));
    weights[axis] = rintf((place - floorf(place)) * 256) / 256;
  }
  Blend<T> blend;
  for (int corner = 0; corner < 1 << axes; ++corner) {
    int at[] = {0, 0, min(max(layer, 0), lengths[2] - 1)};
    float weight = 1;
    for (int axis = 0; axis < axes; ++axis) {
      const int step = corner >> axis & 1;
      at[axis] = texel_at(sampler, axis, first[axis] + step, lengths[axis]);
      weight *= step != 0 ? weights[axis] : 1 - weights[axis];
    }
    if (!is_linear) {
      return fetch<T>(sampler, at);
    }
    if (weight != 0) {
      blend.add(sampler, at, weight);
    }
  }
  return blend.value();
}

/// Null if it is out of range and to be ignored.
template <class T>
__device__ T* surface_at(unsigned long long object, int byte, int y, int z,
                         softSurfaceBoundaryMode mode) {
  const softArray& array = sampler_of(object).array;
  const int last[] = {static_cast<int>(array.pitch - sizeof(T)),
                      static_cast<int>(array.extent.height) - 1,
                      static_cast<int>(array.extent.depth) - 1};
  const int at[] = {min(max(byte, 0), last[0]), min(max(y, 0), last[1]), min(max(z, 0), last[2])};
  return mode == softBoundaryModeClamp || (at[0] == byte && at[1] == y && at[2] == z)
             ? reinterpret_cast<T*>(address_of(array, at[0], at[1], at[2]))
             : nullptr;
}

/// An object's caller names the result's type, and a reference knows it.
template <class T, class Texture, class = void>
struct Result {
  using Type = T;
};

template <class Texture>
struct Result<void, Texture, decltype(void(sizeof(typename Texture::Value)))> {
  using Type = typename Texture::Value;
};

}  // namespace texture_detail

#define PORT_TEXTURE_CALL(name, ...)                                         \
  template <class Named = void, class Texture,                               \
            class T = typename texture_detail::Result<Named, Texture>::Type> \
  __device__ T name(const Texture& texture, __VA_ARGS__)

PORT_TEXTURE_CALL(softTex1Dfetch, int x) {
  const auto& sampler = texture_detail::sampler_of(texture);
  return texture_detail::fetch<T>(
      sampler, {static_cast<size_t>(x) < sampler.array.extent.width ? x : -1, 0, 0});
}
PORT_TEXTURE_CALL(softTex1D, float x) {
  return texture_detail::sample<T>(texture_detail::sampler_of(texture), {x});
}
PORT_TEXTURE_CALL(softTex2D, float x, float y) {
  return texture_detail::sample<T>(texture_detail::sampler_of(texture), {x, y});
}
PORT_TEXTURE_CALL(softTex3D, float x, float y, float z) {
  return texture_detail::sample<T>(texture_detail::sampler_of(texture), {x, y, z});
}
PORT_TEXTURE_CALL(softTex1DLayered, float x, int layer) {
  return texture_detail::sample<T>(texture_detail::sampler_of(texture), {x}, layer);
}
PORT_TEXTURE_CALL(softTex2DLayered, float x, float y, int layer) {
  return texture_detail::sample<T>(texture_detail::sampler_of(texture), {x, y}, layer);
}

/// The face is that of the longest axis.
PORT_TEXTURE_CALL(softTexCubemap, float x, float y, float z) {
  const float faces[6][3] = {{x, -z, -y}, {-x, z, -y}, {y, x, z},
                             {-y, x, -z}, {z, x, -y},  {-z, -x, -y}};
  int face = 0;
  for (int other = 1; other < 6; ++other) {
    face = faces[other][0] >= faces[face][0] ? other : face;
  }
  texture_detail::Sampler sampler = texture_detail::sampler_of(texture);
  sampler.normalizedCoords = 1;
  sampler.addressMode[0] = sampler.addressMode[1] = softAddressModeClamp;
  const float* const axes = faces[face];
  return texture_detail::sample<T>(
      sampler, {(axes[1] / axes[0] + 1) / 2, (axes[2] / axes[0] + 1) / 2}, face);
}
#undef PORT_TEXTURE_CALL

template <class T>
__device__ void softSurf3Dwrite(T value, softSurfaceObject_t surface, int byte, int y, int z,
                                softSurfaceBoundaryMode mode = softBoundaryModeTrap) {
  if (T* const texel = texture_detail::surface_at<T>(surface, byte, y, z, mode)) {
    *texel = value;
  }
}

template <class T>
__device__ void softSurf2Dwrite(T value, softSurfaceObject_t surface, int byte, int y,
                                softSurfaceBoundaryMode mode = softBoundaryModeTrap) {
  softSurf3Dwrite(value, surface, byte, y, 0, mode);
}

template <class T>
__device__ T softSurf2Dread(softSurfaceObject_t surface, int byte, int y,
                            softSurfaceBoundaryMode mode = softBoundaryModeTrap) {
  const T* const texel = texture_detail::surface_at<T>(surface, byte, y, 0, mode);
  return texel != nullptr ? *texel : T{};
}

template <class T>
__device__ void softSurf2Dread(T* value, softSurfaceObject_t surface, int byte, int y,
                               softSurfaceBoundaryMode mode = softBoundaryModeTrap) {
  *value = softSurf2Dread<T>(surface, byte, y, mode);
}

#endif
// NOLINTEND(readability-redundant-typename,bugprone-return-const-ref-from-parameter)
// NOLINTEND(readability-identifier-naming,performance-enum-size,performance-no-int-to-ptr)
