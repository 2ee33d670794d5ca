#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/ttree/entry_form.h"

class TLeaf;
class TStreamerElement;

// What ROOT's names and codes for types mean for an entry's bytes.
namespace hepherd {

/// One value of a leaf of a plain branch. Its type is `unsupported` for a kind that is unknown.
EntryItem item_of(const TLeaf& leaf);

/// One value of a member with a basic type's code from `TVirtualStreamerInfo`.
EntryItem item_of(int basic_code, const TStreamerElement* member);

/// The fixed dimensions in a title such as `x[n][3][4]`, if they make `values`.
std::vector<std::uint32_t> shape_in(const std::string& title, int values);

/// For a string, a sequence of numbers or strings, or a sequence of sequences of numbers.
std::optional<EntryItem> item_of_class(const std::string& class_name);

}  // namespace hepherd
