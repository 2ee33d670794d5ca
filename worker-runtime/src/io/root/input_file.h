#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/column.h"
#include "core/error.h"
#include "io/access/input_bytes.h"
#include "io/root/messages.h"

class TFile;
class TKey;
class TTree;

namespace hepherd {

bool looks_like_root_file(InputBytes& file);
/// Whether the file itself is at fault. A permission, a failing disk or a server that is down says
/// nothing of the file, and skipping for those would silently lose good events.
bool is_bad_file(const Error& error);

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

    bool is_rntuple() const { return class_name == "ROOT::RNTuple"; }
    bool is_process_id() const { return class_name == "TProcessID"; }
    Format format() const { return is_tree ? Format::ttree : Format::rntuple; }
  };

  /// Throws an `Error` that says what is wrong with the file; `place` is where it was named.
  InputFile(const std::string& path, const std::string& place);
  ~InputFile();

  const std::shared_ptr<InputBytes>& bytes() const { return bytes_; }
  TFile& root() const { return *root_; }
  /// Stays the same when the file is copied or moved, and changes when it is written.
  const std::string& identity() const { return identity_; }
  void check_is(const std::string& identity) const;
  /// Everything but directories, at any depth.
  const std::vector<Object>& objects() const { return objects_; }
  /// The tree or RNTuple `wanted`; with none wanted, the only one, or else `Events`.
  const Object& choose_tree(const std::optional<std::string>& wanted,
                            const std::string& place = "input.tree") const;
  /// Its last cycle. It lasts as long as this file.
  TTree& tree(const std::string& path) const;
  /// Says that the file is corrupt, as `what` cannot be read.
  Error corrupt(const std::string& what) const;

 private:
  std::shared_ptr<InputBytes> bytes_;
  std::string path_;
  std::string identity_;
  RootMessages messages_;
  std::unique_ptr<TFile> root_;
  std::vector<Object> objects_;
};

}  // namespace hepherd
