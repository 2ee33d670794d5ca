#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/file.h"
#include "core/job.h"
#include "engine/output_paths.h"

namespace hepherd {

/// A job's folder. Nothing is made or changed until `open`, so a job that is refused leaves
/// nothing.
class OutputFolder {
 public:
  /// Refuses a folder that holds another run's results, or files that this job would replace.
  OutputFolder(OutputPaths paths, const Job& job);

  /// Makes the folder, and takes it for this process alone.
  void open();
  /// Gives a complete file its final name.
  void publish(const PartPaths& part) const;
  /// Writes the report, and removes what was only needed on the way.
  void close(const std::string& report) const;

 private:
  void check_unused() const;

  OutputPaths paths_;
  std::vector<std::string> output_names_;
  std::optional<File> lock_;
};

}  // namespace hepherd
