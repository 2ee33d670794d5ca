#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "core/buffer.h"
#include "core/file.h"
#include "io/root/output_layout.h"

class TFile;

// What the files of a stream have in common, whichever format holds their events.
namespace hepherd {

/// Writes what makes the appended records a TTree or an RNTuple.
using WriteHeader = std::function<void(TFile& root)>;

/// A complete ROOT file with nothing in it.
Buffer make_empty_file(const OutputLayout& layout);

/// `file` is an empty ROOT file followed by records. Adds their header, the side objects and the
/// provenance, and closes the file. Returns warnings.
std::vector<std::string> complete_file(const File& file, const OutputLayout& layout,
                                       const WriteHeader& write_header, bool is_first,
                                       const std::string& provenance);

/// The size of a complete file with no events, side objects' content or provenance.
std::uint64_t bare_file_bytes(const OutputLayout& layout, const WriteHeader& write_header);

}  // namespace hepherd
