#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/survey.h"
#include "io/root/input_file.h"

class TDirectory;

// Side objects are all that an input file holds beside its events: `Runs`, histograms, tags.
namespace hepherd {

struct SideObjects {
  /// Without the provenance of a file that hepherd wrote.
  std::vector<std::string> paths;
  /// About what they take in a file.
  std::uint64_t bytes = 0;
  /// As that provenance says.
  bool cover_more_than_read = false;
};

/// Throws if one is damaged. Large trees are only checked when they are copied.
SideObjects survey_side_objects(const InputFile& file, const Survey& survey);

/// Copies those of the carried segments, or of the carriers: trees and RNTuples are joined,
/// histograms and whatever else ROOT can merge are summed, and the rest get a cycle for each file.
/// Returns warnings.
std::vector<std::string> copy_side_objects(const Survey& survey, TDirectory& output);

/// Gives `output` the side trees and RNTuples with no entries, so that programs which expect them
/// find them.
void copy_empty_side_trees(const Survey& survey, TDirectory& output);

/// Writes the text that says how a file was made. An input's own stays, as an earlier cycle.
void write_provenance(const std::string& text, TDirectory& output);

/// The directory for an object at `path`, which is made if need be.
TDirectory& directory_for(const std::string& path, TDirectory& top);
std::string base_name(const std::string& path);

}  // namespace hepherd
