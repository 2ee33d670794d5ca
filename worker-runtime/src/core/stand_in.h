#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/column.h"
#include "core/job.h"

// The values of `input.missing_columns`.
namespace hepherd {

/// The entry with this very name, or else the first whose glob matches; null if there is none.
const MissingColumn* find_stand_in(const Input& input, const std::string& column);

/// The type for a column that no file has.
Type natural_type(const MissingColumn& stand_in);

/// One value in the column's type and byte order; nothing if the type cannot hold it.
std::optional<std::vector<std::byte>> stored_value(const MissingColumn& stand_in,
                                                   const Column& column);

}  // namespace hepherd
