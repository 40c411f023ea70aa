#include "base/descriptor.hpp"

#include "base/error.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

namespace assay {

std::string errno_text() { return std::generic_category().message(errno); }

Descriptor::~Descriptor() {
  if (number_ >= 0) {
    const int cause = errno;
    close(number_);
    errno = cause;
  }
}

long Descriptor::read_some(std::string& text) const {
  std::array<char, 1 << 16> chunk;  // NOLINT(*-member-init): read fills it.
  const long count = TEMP_FAILURE_RETRY(read(number_, chunk.data(), chunk.size()));
  if (count > 0) {
    text.append(chunk.data(), static_cast<std::size_t>(count));
  }
  return count;
}

bool Descriptor::read_to_end(std::string& text) const {
  long count = 1;
  while (count > 0) {
    count = read_some(text);
  }
  return count == 0;
}

bool Descriptor::write_all(std::string_view text) const {
  while (!text.empty()) {
    const long count = TEMP_FAILURE_RETRY(write(number_, text.data(), text.size()));
    if (count < 0) {
      return false;
    }
    text.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

bool Descriptor::send_all(std::string_view text) const {
  while (!text.empty()) {
    const long count = TEMP_FAILURE_RETRY(send(number_, text.data(), text.size(), MSG_NOSIGNAL));
    if (count < 0) {
      return false;
    }
    text.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

bool Descriptor::wait_readable(int milliseconds) const {
  pollfd request{.fd = number_, .events = POLLIN, .revents = 0};
  return poll(&request, 1, milliseconds) > 0;
}

std::pair<Descriptor, Descriptor> make_socket_pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw missing("cannot open a channel to a child process: {}", errno_text());
  }
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

}  // namespace assay
