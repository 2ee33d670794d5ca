#pragma once

#include "io/root/table.h"

namespace hepherd {

/// An `OpenTable`, which reads a tree's columns straight from their baskets.
std::unique_ptr<Table> open_tree(const InputFile& file, const std::string& path,
                                 std::uint64_t first_entry);

}  // namespace hepherd
