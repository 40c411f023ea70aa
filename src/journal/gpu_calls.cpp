// Keeps the journal of a program that runs on a GPU. It is compiled once for each runtime, with
// ASSAY_RUNTIME as cuda or hip, and needs neither's headers: their C interfaces agree.
#include "journal/protocol.hpp"
#include "journal/writer.hpp"

#include <cstdlib>
#include <map>
#include <utility>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming,bugprone-macro-parentheses)
#define ASSAY_PASTE(prefix, runtime, name) prefix##runtime##name
#define ASSAY_NAME(prefix, runtime, name) ASSAY_PASTE(prefix, runtime, name)
#define API(name) ASSAY_NAME(, ASSAY_RUNTIME, name)
#define REAL(name) ASSAY_NAME(__real_, ASSAY_RUNTIME, name)
#define WRAP(name) ASSAY_NAME(__wrap_, ASSAY_RUNTIME, name)
#define REAL_PRIVATE(name) ASSAY_NAME(__real___, ASSAY_RUNTIME, name)
#define WRAP_PRIVATE(name) ASSAY_NAME(__wrap___, ASSAY_RUNTIME, name)

// Weak, since each runtime and version has only some of them.
#define ASSAY_OPTIONAL __attribute__((weak))

struct Extent {
  unsigned x;
  unsigned y;
  unsigned z;
};

extern "C" {
int API(DeviceSynchronize)();
int API(Memcpy)(void* to, const void* from, std::size_t bytes, int kind);
int API(Memset)(void* start, int byte, std::size_t bytes);
int API(GetSymbolAddress)(void** address, const void* symbol);
ASSAY_OPTIONAL int API(StreamIsCapturing)(void* stream, int* status);
}

namespace {

using assay::journal::is_on;
using assay::journal::Writer;

constexpr int any_direction = 4;

struct Variable {
  const void* symbol;
  std::string name;
  std::size_t bytes;
};

struct Program {
  std::recursive_mutex mutex;
  std::map<const void*, std::string> kernels;  ///< By host function, and by handle.
  std::vector<Variable> variables;
  bool has_added_variables = false;
  Writer writer{[](const void* start, std::size_t bytes, std::string& scratch) {
    scratch.resize(bytes);
    const bool is_read = API(DeviceSynchronize)() == 0 &&
                         API(Memcpy)(scratch.data(), start, bytes, any_direction) == 0;
    return is_read ? std::string_view(scratch) : std::string_view();
  }};
};

Program& program() {
  static auto* const instance = new Program;  // Never freed: programs free buffers during exit.
  return *instance;
}

/// Work on such a stream is only noted in a graph, and waiting for it is an error.
bool is_capturing(void* stream) {
  int status = 0;
  return stream != nullptr && API(StreamIsCapturing) != nullptr &&
         API(StreamIsCapturing)(stream, &status) == 0 && status != 0;
}

/// What a program never writes would otherwise differ from run to run.
int allocated(int status, void* const* start, std::size_t bytes) {
  if (is_on() && status == 0 && bytes > 0) {
    API(DeviceSynchronize)();
    API(Memset)(*start, 0, bytes);
    API(DeviceSynchronize)();
    program().writer.add_buffer(*start, bytes);
  }
  return status;
}

void* freed(void* start) {
  if (is_on()) {
    program().writer.remove_buffer(start);
  }
  return start;
}

int launched(int status, const void* kernel, void* stream) {
  if (!is_on() || status != 0 || is_capturing(stream)) {
    return status;
  }
  Program& known = program();
  const std::scoped_lock lock(known.mutex);
  if (!std::exchange(known.has_added_variables, true)) {
    for (const Variable& variable : known.variables) {
      if (void* start = nullptr; API(GetSymbolAddress)(&start, variable.symbol) == 0) {
        known.writer.add_buffer(start, variable.bytes, variable.name);
      }
    }
    std::atexit([] { program().writer.catch_up(); });
  }
  if (const int outcome = API(DeviceSynchronize)(); outcome != 0) {
    known.writer.note_fault("crash", known.kernels[kernel], "",
                            "a kernel ends with the runtime's error " + std::to_string(outcome));
  }
  known.writer.note_launch(known.kernels[kernel]);
  return status;
}

}  // namespace

extern "C" {

ASSAY_OPTIONAL int REAL(Malloc)(void**, std::size_t);
int WRAP(Malloc)(void** start, std::size_t bytes) {
  return allocated(REAL(Malloc)(start, bytes), start, bytes);
}

ASSAY_OPTIONAL int REAL(MallocHost)(void**, std::size_t);
int WRAP(MallocHost)(void** start, std::size_t bytes) {
  return allocated(REAL(MallocHost)(start, bytes), start, bytes);
}

ASSAY_OPTIONAL int REAL(MallocAsync)(void**, std::size_t, void*);
int WRAP(MallocAsync)(void** start, std::size_t bytes, void* stream) {
  const int status = REAL(MallocAsync)(start, bytes, stream);
  return is_on() && is_capturing(stream) ? status : allocated(status, start, bytes);
}

ASSAY_OPTIONAL int REAL(MallocPitch)(void**, std::size_t*, std::size_t, std::size_t);
int WRAP(MallocPitch)(void** start, std::size_t* pitch, std::size_t width, std::size_t height) {
  const int status = REAL(MallocPitch)(start, pitch, width, height);
  return allocated(status, start, *pitch * height);
}

#define ASSAY_ALLOCATOR_WITH_FLAGS(name)                             \
  ASSAY_OPTIONAL int REAL(name)(void**, std::size_t, unsigned);      \
  int WRAP(name)(void** start, std::size_t bytes, unsigned flags) {  \
    return allocated(REAL(name)(start, bytes, flags), start, bytes); \
  }
ASSAY_ALLOCATOR_WITH_FLAGS(MallocManaged)
ASSAY_ALLOCATOR_WITH_FLAGS(HostAlloc)
ASSAY_ALLOCATOR_WITH_FLAGS(HostMalloc)

#define ASSAY_RELEASE(name)             \
  ASSAY_OPTIONAL int REAL(name)(void*); \
  int WRAP(name)(void* start) { return REAL(name)(freed(start)); }
ASSAY_RELEASE(Free)
ASSAY_RELEASE(FreeHost)
ASSAY_RELEASE(HostFree)

ASSAY_OPTIONAL int REAL(FreeAsync)(void*, void*);
int WRAP(FreeAsync)(void* start, void* stream) { return REAL(FreeAsync)(freed(start), stream); }

ASSAY_OPTIONAL int REAL(DeviceReset)();
int WRAP(DeviceReset)() {
  if (is_on()) {
    program().writer.remove_all_buffers();
    program().has_added_variables = false;
  }
  return REAL(DeviceReset)();
}

#define ASSAY_LAUNCHER(real, wrap)                                                             \
  ASSAY_OPTIONAL int real(const void*, Extent, Extent, void**, std::size_t, void*);            \
  int wrap(const void* kernel, Extent grid, Extent block, void** arguments, std::size_t bytes, \
           void* stream) {                                                                     \
    return launched(real(kernel, grid, block, arguments, bytes, stream), kernel, stream);      \
  }
ASSAY_LAUNCHER(REAL(LaunchKernel), WRAP(LaunchKernel))
ASSAY_LAUNCHER(REAL(LaunchCooperativeKernel), WRAP(LaunchCooperativeKernel))
ASSAY_LAUNCHER(REAL_PRIVATE(LaunchKernel), WRAP_PRIVATE(LaunchKernel))

/// From CUDA 13 on, a launch names its kernel by this handle.
ASSAY_OPTIONAL int REAL_PRIVATE(GetKernel)(void**, const void*);
int WRAP_PRIVATE(GetKernel)(void** handle, const void* function) {
  const int status = REAL_PRIVATE(GetKernel)(handle, function);
  const std::scoped_lock lock(program().mutex);
  program().kernels[*handle] = program().kernels[function];
  return status;
}

ASSAY_OPTIONAL int REAL(EventElapsedTime)(float*, void*, void*);
int WRAP(EventElapsedTime)(float* milliseconds, void* start, void* end) {
  const int status = REAL(EventElapsedTime)(milliseconds, start, end);
  *milliseconds = is_on() ? assay::journal::elapsed_milliseconds : *milliseconds;
  return status;
}

ASSAY_OPTIONAL void REAL_PRIVATE(RegisterFunction)(void*, const void*, char*, const char*, int,
                                                   void*, void*, void*, void*, int*);
void WRAP_PRIVATE(RegisterFunction)(void* module, const void* function, char* device_function,
                                    const char* name, int threads, void* thread, void* block,
                                    void* block_extent, void* grid_extent, int* wave_size) {
  program().kernels[function] = name;
  REAL_PRIVATE(RegisterFunction)
  (module, function, device_function, name, threads, thread, block, block_extent, grid_extent,
   wave_size);
}

ASSAY_OPTIONAL void REAL_PRIVATE(RegisterVar)(void*, void*, char*, const char*, int, std::size_t,
                                              int, int);
void WRAP_PRIVATE(RegisterVar)(void* module, void* symbol, char* address, const char* name,
                               int is_extern, std::size_t bytes, int is_constant, int is_global) {
  program().variables.push_back({symbol, name, bytes});
  REAL_PRIVATE(RegisterVar)
  (module, symbol, address, name, is_extern, bytes, is_constant, is_global);
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,bugprone-macro-parentheses)
