#include "base/files.hpp"

#include "base/descriptor.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/sha.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

namespace assay {

std::string errno_text() { return std::generic_category().message(errno); }

std::string read_file(const fs::path& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string contents;
  if (!file || !file.read_to_end(contents)) {
    throw bad_input("cannot read {}: {}", path.string(), errno_text());
  }
  return contents;
}

std::string read_text_file(const fs::path& path) {
  constexpr std::size_t max_bytes = 4 << 20;
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string text;
  long count = file ? 1 : -1;
  while (count > 0 && text.size() <= max_bytes) {
    count = file.read_some(text);
  }
  if (count != 0) {
    throw bad_input("cannot read {}: {}", path.string(),
                    count < 0 ? errno_text() : "it is larger than the limit of 4 MiB");
  }
  if (text.find('\0') != std::string::npos) {
    throw bad_input("{} is UTF-16 or not text; save it as UTF-8", path.string());
  }
  for (const auto& [from, to] :
       {std::pair{"\uFEFF", ""}, {"\u00A0", " "}, {"\r\n", "\n"}, {"\r", "\n"}}) {
    text = replace_all(text, from, to);
  }
  return text;
}

void write_file_atomically(const fs::path& path, std::string_view contents) {
  const fs::path partial = fmt::format("{}.{}.partial", path.string(), getpid());
  const Descriptor file(open(partial.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file || !file.write_all(contents) || fsync(file.get()) != 0 ||
      rename(partial.c_str(), path.c_str()) != 0) {
    const std::string cause = errno_text();
    unlink(partial.c_str());
    throw missing("cannot write {}: {}", path.string(), cause);
  }
}

void make_folder(const fs::path& folder, std::string_view remedy) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) {
    const bool is_in_the_way =
        error == std::errc::not_a_directory || error == std::errc::file_exists;
    throw Error(is_in_the_way ? ExitStatus::bad_input : ExitStatus::missing,
                fmt::format("cannot create the folder {}: {}; {}", folder.string(), error.message(),
                            remedy));
  }
}

std::string sha256(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

}  // namespace assay
