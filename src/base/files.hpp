#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace assay {

namespace fs = std::filesystem;

std::string read_file(const fs::path& path);

/// A small UTF-8 file that a user saved or typed, without its byte-order mark and with \n for every
/// line end. It may be a pipe.
std::string read_text_file(const fs::path& path);

/// Replaces `path` in one step, so a kill or a full disk leaves the earlier contents whole.
void write_file_atomically(const fs::path& path, std::string_view contents);

/// Creates `folder` and its parents; `remedy` ends the message if that fails.
void make_folder(const fs::path& folder, std::string_view remedy);

/// The digest in lower-case hexadecimal.
std::string sha256(std::string_view bytes);

/// The system's text for the current errno.
std::string errno_text();

}  // namespace assay
