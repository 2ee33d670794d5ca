#pragma once

#include "core/buffer.h"
#include "io/root/input_file.h"

class TDirectory;

// Copies objects as their bytes, which needs no dictionary.
namespace hepherd {

/// What follows the key, unpacked. Throws if it is damaged.
Buffer object_bytes(const TKey& key, const InputFile& file);

/// Adds a cycle of the key's name. False if the copy needs a key of another length, as past 2 GB,
/// and the object may hold links that only its dictionary could find.
bool copy_object(const TKey& key, const InputFile& file, TDirectory& to);

/// Has `to` describe the classes that `from` does, and hold the process IDs that `TRef`s name.
void copy_class_descriptions(const InputFile& from, TFile& to);

}  // namespace hepherd
