#include "harness/check/saved_inputs.hpp"

#include "harness/check/host_view.hpp"
#include "harness/problem/npy.hpp"

namespace assay {

void save_inputs(DeviceMemory& device, const Declaration& declaration, const Workspace& workspace,
                 const fs::path& folder) {
  constexpr std::size_t max_saved_bytes = 256 << 20;
  std::size_t bytes = 0;
  for (const DeclaredBuffer& buffer : declaration.buffers()) {
    bytes += buffer.is_read() ? buffer.bytes() : 0;
  }
  for (const DeclaredBuffer& buffer : declaration.buffers()) {
    if (!buffer.is_read() || bytes > max_saved_bytes) {
      continue;
    }
    const Allocation copy = dense_copy(device, buffer, workspace.input_of(buffer));
    const Shape extents(buffer.spec.extents, buffer.spec.extents + buffer.spec.rank);
    for (const Part& part : buffer.parts()) {
      write_npy(folder / declaration.file_name_of(part), part.in_dense(copy.get()), extents);
    }
  }
}

}  // namespace assay
