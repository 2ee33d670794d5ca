#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "io/root/input_file.h"
#include "io/root/ntuple_descriptor.h"

class TDirectory;

namespace hepherd {

/// An RNTuple beside the events. Nothing if it cannot be copied; throws if it is damaged.
std::optional<ntuple::Descriptor> read_side_ntuple(const InputFile& file, const std::string& path);

std::uint64_t page_bytes(const ntuple::Descriptor& descriptor);

/// Throws unless every page is sound.
void check_pages(const ntuple::Descriptor& descriptor, const InputFile& file,
                 const std::string& path);

/// Joins RNTuples of one path and schema, copying their pages as they are.
class SideNTuples {
 public:
  explicit SideNTuples(TDirectory& output) : output_(output) {}

  /// Returns which of the path's schemas it has, from 1. The second is written as `path_2`.
  std::size_t add(ntuple::Descriptor descriptor, const InputFile& file, const std::string& path);
  void finish();

 private:
  TDirectory& output_;
  std::map<std::string, std::vector<ntuple::Descriptor>> joined_;
};

}  // namespace hepherd
