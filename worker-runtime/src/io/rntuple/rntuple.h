#pragma once

#include <memory>

#include "core/sealed_file.h"
#include "core/sink.h"
#include "io/root/output_layout.h"
#include "io/root/table.h"

namespace hepherd {

/// An `OpenTable`.
std::unique_ptr<Table> open_rntuple(const InputFile& file, const std::string& path,
                                    std::uint64_t first_entry);
std::unique_ptr<Sink> make_rntuple_sink(OutputLayout layout);
std::unique_ptr<SealedFile> open_sealed_rntuple(const std::string& path, const std::string& name);

}  // namespace hepherd
