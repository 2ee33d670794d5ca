#pragma once

#include "io/root/chain_source.h"

namespace hepherd {

/// As `open_chain`, with the columns of `input.friends` after the input's own.
std::unique_ptr<Source> open_with_friends(const Job& job, const std::vector<std::string>& mentioned,
                                          OpenTable open_table);

}  // namespace hepherd
