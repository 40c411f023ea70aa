#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace assay {

/// The system's text for the current errno.
std::string errno_text();

/// Owns a file descriptor. Calls that return false leave the cause in errno.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  explicit operator bool() const { return number_ >= 0; }
  [[nodiscard]] int get() const { return number_; }
  /// Leaves it open for good.
  int release() { return std::exchange(number_, -1); }

  /// Appends what one read gives. Returns its size: 0 at the end, negative on an error.
  long read_some(std::string& text) const;
  [[nodiscard]] bool read_to_end(std::string& text) const;
  [[nodiscard]] bool write_all(std::string_view text) const;
  /// For a socket. If the other end is gone it fails, and raises no SIGPIPE.
  [[nodiscard]] bool send_all(std::string_view text) const;

  /// Whether a read would return at once, waiting at most this long.
  [[nodiscard]] bool wait_readable(int milliseconds) const;

 private:
  int number_;
};

/// Two connected sockets that children do not inherit unless asked to.
std::pair<Descriptor, Descriptor> make_socket_pair();

}  // namespace assay
