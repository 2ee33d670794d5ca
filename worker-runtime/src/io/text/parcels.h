#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/job.h"
#include "core/source.h"
#include "io/access/input_bytes.h"
#include "io/text/event_file.h"

// A parcel is its events' texts, and then where each of them ends, in 64 bits.
namespace hepherd::text {

std::unique_ptr<Scanner> make_scanner(std::shared_ptr<InputBytes> file);

struct SurveyedFile {
  std::string path;
  Head head;
};

/// What readers know of an input. It must outlive them.
struct Catalogue {
  const Input& input;
  /// One for each segment.
  std::vector<SurveyedFile> files{};
  /// Of all files together, and those of them that are read.
  Columns columns{};
  std::vector<ColumnId> used{};
};

std::unique_ptr<Reader> make_parcel_reader(const Catalogue& catalogue);

}  // namespace hepherd::text
