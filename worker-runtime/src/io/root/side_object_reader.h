#pragma once

#include <memory>

#include "io/root/input_file.h"

class TClass;
class TObject;

namespace hepherd {

struct SideObject {
  TClass* type = nullptr;
  /// Null if ROOT cannot read objects of this class.
  std::shared_ptr<void> content{};
  /// Null unless it is a TObject with a dictionary.
  TObject* as_object = nullptr;
};

/// The object belongs to no directory, so it may outlive the file. Throws if it is damaged.
SideObject read_side_object(TKey& key, const InputFile& file);

/// Throws unless every basket unpacks. Joining trees copies baskets unopened, damage and all.
void check_baskets(TTree& tree, const InputFile& file);

}  // namespace hepherd
