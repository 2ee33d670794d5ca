#pragma once

#include <memory>

#include "io/root/input_file.h"

class TObject;

namespace hepherd {

/// The object, if it is a text or can be merged, and ROOT can read all of it; else null. It belongs
/// to no directory, so it may outlive the file. Throws if it is damaged.
std::shared_ptr<TObject> read_side_object(TKey& key, const InputFile& file);

/// Throws unless every basket unpacks. Joining trees copies baskets unopened, damage and all.
void check_baskets(TTree& tree, const InputFile& file);

}  // namespace hepherd
