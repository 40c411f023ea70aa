// The host's half of textures.h: arrays, descriptors, and making and binding textures.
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
  softChannelFormatDesc channelDesc;  ///< Programs set it, but the binding decides the format.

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

// NOLINTEND(readability-redundant-typename,bugprone-return-const-ref-from-parameter)
// NOLINTEND(readability-identifier-naming,performance-enum-size,performance-no-int-to-ptr)
