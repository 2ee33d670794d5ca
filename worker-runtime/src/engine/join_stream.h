#pragma once

#include <string>
#include <vector>

#include "engine/formats.h"
#include "engine/part_sum.h"

namespace hepherd {

/// What the files of a split job are made from.
struct JoinSetting {
  const Job& job;
  const Formats& formats;
  const OutputPaths& paths;
  const std::vector<FinishedPart>& parts;
  const PartSum& sum;
  Pause pause;
};

// Both give a stream's files, complete but still in the folder's `work`.

/// Copies the parts' clusters as they are, one at a time, into as few files as the stream allows.
std::vector<OutputFile> merge_stream(const JoinSetting& setting, std::size_t stream,
                                     const std::string& provenance);
/// Gives each of the parts' files a second name, or where that cannot be done copies it.
std::vector<OutputFile> link_stream(const JoinSetting& setting, std::size_t stream);

/// The content of `manifest.json`; `protocol/manifest.schema.json` describes it.
Json make_manifest(const JoinSetting& setting);

}  // namespace hepherd
