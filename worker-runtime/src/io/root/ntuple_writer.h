#pragma once

#include <cstdint>
#include <string>

#include "core/buffer.h"
#include "io/root/ntuple_descriptor.h"

class TDirectory;
class TFile;

namespace hepherd::ntuple {

/// Writes a record that no directory lists. Returns where `content` then starts.
std::uint64_t write_blob(TFile& file, Bytes content);

/// Makes pages that are in the file already an RNTuple: writes its header, page lists, footer and
/// anchor.
void write_descriptor(const Descriptor& descriptor, const std::string& name, TDirectory& directory);

}  // namespace hepherd::ntuple
