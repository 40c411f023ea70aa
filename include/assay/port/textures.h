// Textures and surfaces by plain loads, for GPUs that have no texture units. Each name is HIP's
// with "soft" in place of "hip". Filtering follows CUDA's programming guide, with 8-bit weights.
// There are no mipmaps, half-precision texels or sRGB, and a cube's faces do not blend.
#pragma once

#include <hip/hip_runtime.h>

#include <cmath>
#include <cstddef>
#include <type_traits>

// The names and handles are the vendors', and it needs no more than C++17.
// NOLINTBEGIN(readability-identifier-naming,performance-enum-size,performance-no-int-to-ptr)
// NOLINTBEGIN(readability-redundant-typename,bugprone-return-const-ref-from-parameter)
enum softChannelFormatKind {
  softChannelFormatKindSigned,
  softChannelFormatKindUnsigned,
  softChannelFormatKindFloat,
};
enum softTextureAddressMode {
  softAddressModeWrap,
  softAddressModeClamp,
  softAddressModeMirror,
  softAddressModeBorder,
};
enum softTextureFilterMode { softFilterModePoint, softFilterModeLinear };
enum softTextureReadMode { softReadModeElementType, softReadModeNormalizedFloat };
enum softResourceType { softResourceTypeArray, softResourceTypeLinear, softResourceTypePitch2D };
enum softSurfaceBoundaryMode { softBoundaryModeZero, softBoundaryModeClamp, softBoundaryModeTrap };

// Every array can be all of these.
constexpr unsigned softArrayDefault = 0;
constexpr unsigned softArrayLayered = 1;
constexpr unsigned softArraySurfaceLoadStore = 2;
constexpr unsigned softArrayCubemap = 4;

struct softChannelFormatDesc {
  int x, y, z, w;
  softChannelFormatKind f;
};

struct softExtent {
  size_t width, height, depth;
};

struct softPos {
  size_t x, y, z;
};

struct softPitchedPtr {
  void* ptr;
  size_t pitch, xsize, ysize;
};

/// Texels in device memory, row after row and layer after layer.
struct softArray {
  char* texels;
  size_t texel_bytes;
  size_t pitch;
  softExtent extent;  ///< At least one in each direction.
  softChannelFormatDesc format;
};
using softArray_t = softArray*;
using softArray_const_t = const softArray*;

struct softResourceDesc {
  softResourceType resType;
  struct {
    struct {
      softArray_t array;
    } array;
    struct {
      void* devPtr;
      softChannelFormatDesc desc;
      size_t sizeInBytes;
    } linear;
    struct {
      void* devPtr;
      softChannelFormatDesc desc;
      size_t width, height, pitchInBytes;
    } pitch2D;
  } res;
};

struct softTextureDesc {
  softTextureAddressMode addressMode[3];
  softTextureFilterMode filterMode;
  softTextureReadMode readMode;
  float borderColor[4];
  int normalizedCoords;
};

struct softMemcpy3DParms {
  softArray_t srcArray;
  softPos srcPos;
  softPitchedPtr srcPtr;
  softArray_t dstArray;
  softPos dstPos;
  softPitchedPtr dstPtr;
  softExtent extent;
  hipMemcpyKind kind;
};

/// The address of a Sampler in device memory.
using softTextureObject_t = unsigned long long;
using softSurfaceObject_t = unsigned long long;

namespace texture_detail {

struct Sampler : softTextureDesc {
  softArray array;
};

template <class T>
struct Texel {
  using Component = T;
};

#define PORT_TEXEL(Vector, Number) \
  template <>                      \
  struct Texel<Vector> {           \
    using Component = Number;      \
  };
#define PORT_TEXELS(name, Number) \
  PORT_TEXEL(name##1, Number) PORT_TEXEL(name##2, Number) PORT_TEXEL(name##4, Number)
PORT_TEXELS(char, signed char)
PORT_TEXELS(uchar, unsigned char)
PORT_TEXELS(short, short)
PORT_TEXELS(ushort, unsigned short)
PORT_TEXELS(int, int)
PORT_TEXELS(uint, unsigned)
PORT_TEXELS(float, float)
#undef PORT_TEXELS
#undef PORT_TEXEL

inline softArray array_over(const void* texels, softChannelFormatDesc format, softExtent extent,
                            size_t pitch = 0) {
  const auto bytes = static_cast<size_t>(format.x + format.y + format.z + format.w) / 8;
  return {
      static_cast<char*>(const_cast<void*>(texels)),
      bytes,
      pitch != 0 ? pitch : bytes * extent.width,
      {extent.width, extent.height != 0 ? extent.height : 1, extent.depth != 0 ? extent.depth : 1},
      format};
}

inline softArray linear_array(const void* texels, softChannelFormatDesc format, size_t bytes) {
  return array_over(texels, format, {bytes / array_over(texels, format, {}).texel_bytes, 1, 1});
}

inline hipError_t make_object(unsigned long long* object, const softResourceDesc& resource,
                              const softTextureDesc& description) {
  const auto& linear = resource.res.linear;
  const auto& pitched = resource.res.pitch2D;
  Sampler sampler{description, {}};
  if (resource.resType == softResourceTypeArray) {
    sampler.array = *resource.res.array.array;
  } else if (resource.resType == softResourceTypeLinear) {
    sampler.array = linear_array(linear.devPtr, linear.desc, linear.sizeInBytes);
  } else {
    sampler.array = array_over(pitched.devPtr, pitched.desc, {pitched.width, pitched.height, 1},
                               pitched.pitchInBytes);
  }
  void* copy = nullptr;
  const hipError_t status = hipMalloc(&copy, sizeof(sampler));
  *object = reinterpret_cast<unsigned long long>(copy);
  return status != hipSuccess ? status
                              : hipMemcpy(copy, &sampler, sizeof(sampler), hipMemcpyHostToDevice);
}

/// One end of a copy in three dimensions, from its first byte.
inline softPitchedPtr end_of_copy(const softArray* array, softPitchedPtr memory, softPos at) {
  if (array != nullptr) {
    memory = {array->texels, array->pitch, array->extent.width, array->extent.height};
    at.x *= array->texel_bytes;
  }
  memory.ptr = static_cast<char*>(memory.ptr) + (at.z * memory.ysize + at.y) * memory.pitch + at.x;
  return memory;
}

}  // namespace texture_detail

inline softChannelFormatDesc softCreateChannelDesc(int x, int y, int z, int w,
                                                   softChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

template <class T>
softChannelFormatDesc softCreateChannelDesc() {
  using Component = typename texture_detail::Texel<T>::Component;
  const auto bits = [](size_t channel) {
    return channel * sizeof(Component) < sizeof(T) ? static_cast<int>(8 * sizeof(Component)) : 0;
  };
  const auto whole =
      std::is_signed_v<Component> ? softChannelFormatKindSigned : softChannelFormatKindUnsigned;
  return {bits(0), bits(1), bits(2), bits(3),
          std::is_floating_point_v<Component> ? softChannelFormatKindFloat : whole};
}

inline softExtent make_softExtent(size_t width, size_t height, size_t depth) {
  return {width, height, depth};
}
inline softPos make_softPos(size_t x, size_t y, size_t z) { return {x, y, z}; }
inline softPitchedPtr make_softPitchedPtr(void* start, size_t pitch, size_t width, size_t height) {
  return {start, pitch, width, height};
}

inline hipError_t softMalloc3D(softPitchedPtr* memory, softExtent extent) {
  *memory = {nullptr, 0, extent.width, extent.height};
  return hipMallocPitch(&memory->ptr, &memory->pitch, extent.width, extent.height * extent.depth);
}

inline hipError_t softMalloc3DArray(softArray_t* array, const softChannelFormatDesc* format,
                                    softExtent extent, unsigned /*flags*/ = 0) {
  softArray made = texture_detail::array_over(nullptr, *format, extent);
  const hipError_t status =
      hipMalloc(&made.texels, made.pitch * made.extent.height * made.extent.depth);
  *array = status == hipSuccess ? new softArray(made) : nullptr;
  return status;
}

inline hipError_t softMallocArray(softArray_t* array, const softChannelFormatDesc* format,
                                  size_t width, size_t height = 0, unsigned /*flags*/ = 0) {
  return softMalloc3DArray(array, format, {width, height, 0});
}

inline hipError_t softFreeArray(softArray_t array) {
  const hipError_t status = array != nullptr ? hipFree(array->texels) : hipSuccess;
  delete array;
  return status;
}

inline hipError_t softMemcpyToArray(softArray_t to, size_t byte, size_t row, const void* from,
                                    size_t bytes, hipMemcpyKind kind) {
  return hipMemcpy(to->texels + row * to->pitch + byte, from, bytes, kind);
}

inline hipError_t softMemcpyFromArray(void* to, softArray_const_t from, size_t byte, size_t row,
                                      size_t bytes, hipMemcpyKind kind) {
  return hipMemcpy(to, from->texels + row * from->pitch + byte, bytes, kind);
}

inline hipError_t softMemcpy2DToArray(softArray_t to, size_t byte, size_t row, const void* from,
                                      size_t pitch, size_t width, size_t height,
                                      hipMemcpyKind kind) {
  return hipMemcpy2D(to->texels + row * to->pitch + byte, to->pitch, from, pitch, width, height,
                     kind);
}

inline hipError_t softMemcpy2DFromArray(void* to, size_t pitch, softArray_const_t from, size_t byte,
                                        size_t row, size_t width, size_t height,
                                        hipMemcpyKind kind) {
  return hipMemcpy2D(to, pitch, from->texels + row * from->pitch + byte, from->pitch, width, height,
                     kind);
}

inline hipError_t softMemcpy3D(const softMemcpy3DParms* copy) {
  const softPitchedPtr from =
      texture_detail::end_of_copy(copy->srcArray, copy->srcPtr, copy->srcPos);
  const softPitchedPtr to = texture_detail::end_of_copy(copy->dstArray, copy->dstPtr, copy->dstPos);
  const softArray* const array = copy->dstArray != nullptr ? copy->dstArray : copy->srcArray;
  hipError_t status = hipSuccess;
  for (size_t layer = 0; layer < copy->extent.depth && status == hipSuccess; ++layer) {
    status = hipMemcpy2D(static_cast<char*>(to.ptr) + layer * to.ysize * to.pitch, to.pitch,
                         static_cast<char*>(from.ptr) + layer * from.ysize * from.pitch, from.pitch,
                         copy->extent.width * (array != nullptr ? array->texel_bytes : 1),
                         copy->extent.height, copy->kind);
  }
  return status;
}

inline hipError_t softCreateTextureObject(softTextureObject_t* object,
                                          const softResourceDesc* resource,
                                          const softTextureDesc* description,
                                          const void* /*view*/) {
  return texture_detail::make_object(object, *resource, *description);
}

inline hipError_t softCreateSurfaceObject(softSurfaceObject_t* object,
                                          const softResourceDesc* resource) {
  return texture_detail::make_object(object, *resource, {});
}

inline hipError_t softDestroyTextureObject(softTextureObject_t object) {
  return hipFree(reinterpret_cast<void*>(object));
}

inline hipError_t softDestroySurfaceObject(softSurfaceObject_t object) {
  return softDestroyTextureObject(object);
}

/// A texture reference, as CUDA had them before version 12. It must be a __managed__ variable.
template <class T, int dimensions = 1, softTextureReadMode mode = softReadModeElementType>
struct softTexture : texture_detail::Sampler {
  using Value = std::conditional_t<mode == softReadModeElementType, T, float>;
  static_assert(mode == softReadModeElementType || std::is_arithmetic_v<T>,
                "a reference to normalised vectors is not supported; use a texture object");

  int normalized;

  /// Kernels that still run must not see the change.
  hipError_t bind(softArray texels, size_t* offset = nullptr) {
    const hipError_t status = hipDeviceSynchronize();
    array = texels;
    readMode = mode;
    normalizedCoords = normalized;
    if (offset != nullptr) {
      *offset = 0;
    }
    return status;
  }
};

template <class T, int dimensions, softTextureReadMode mode>
hipError_t softBindTexture(size_t* offset, softTexture<T, dimensions, mode>& texture,
                           const void* texels, size_t bytes = 0xffffffffU) {
  return texture.bind(texture_detail::linear_array(texels, softCreateChannelDesc<T>(), bytes),
                      offset);
}

template <class Texture>
hipError_t softBindTexture(size_t* offset, Texture& texture, const void* texels,
                           softChannelFormatDesc format, size_t bytes = 0xffffffffU) {
  return texture.bind(texture_detail::linear_array(texels, format, bytes), offset);
}

template <class Texture>
hipError_t softBindTexture(size_t* offset, Texture* texture, const void* texels,
                           const softChannelFormatDesc* format, size_t bytes = 0xffffffffU) {
  return softBindTexture(offset, *texture, texels, *format, bytes);
}

template <class Texture>
hipError_t softBindTexture2D(size_t* offset, Texture& texture, const void* texels,
                             softChannelFormatDesc format, size_t width, size_t height,
                             size_t pitch) {
  return texture.bind(texture_detail::array_over(texels, format, {width, height, 1}, pitch),
                      offset);
}

template <class Texture>
hipError_t softBindTextureToArray(Texture& texture, softArray_const_t array,
                                  softChannelFormatDesc /*format*/ = {}) {
  return texture.bind(*array);
}

template <class Texture>
hipError_t softUnbindTexture(const Texture& /*texture*/) {
  return hipDeviceSynchronize();
}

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
