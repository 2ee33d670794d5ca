#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/error.h"
#include "core/file.h"
#include "io/root/messages.h"

class TFile;
class TKey;
class TTree;

namespace hepherd {

/// The name to give ROOT for an open file. ROOT reads `?`, `#` and `$` in a real path as syntax.
std::string root_path(const File& file);

/// A whole, properly closed ROOT file, open for reading.
class InputFile {
 public:
  struct Object {
    /// With its directories.
    std::string path;
    std::string class_name;
    bool is_tree = false;
    /// Oldest first. `class_name` is the last one's.
    std::vector<TKey*> cycles;
  };

  /// Throws an `Error` that says what is wrong with the file; `place` is where it was named.
  InputFile(const File& file, const std::string& place);
  ~InputFile();

  /// Stays the same when the file is copied or moved, and changes when it is written.
  const std::string& identity() const { return identity_; }
  void check_is(const std::string& identity) const;
  /// Everything but directories, at any depth.
  const std::vector<Object>& objects() const { return objects_; }
  /// `wanted` if the file has it; with none wanted, the only tree, or else `Events`.
  std::string choose_tree(const std::optional<std::string>& wanted) const;
  /// Its last cycle. It lasts as long as this file.
  TTree& tree(const std::string& path) const;
  /// Says that the file is corrupt, as `what` cannot be read.
  Error corrupt(const std::string& what) const;

 private:
  std::string path_;
  std::string identity_;
  RootMessages messages_;
  std::unique_ptr<TFile> root_;
  std::vector<Object> objects_;
};

}  // namespace hepherd
