#pragma once

#include <memory>
#include <string>

#include "core/sealed_file.h"

namespace hepherd {

/// A file that a tree sink wrote, with its events at `tree_path`.
std::unique_ptr<SealedFile> open_sealed_tree(const std::string& path, const std::string& tree_path);

}  // namespace hepherd
