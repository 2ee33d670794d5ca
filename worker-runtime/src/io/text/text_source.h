#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "core/job.h"
#include "core/source.h"
#include "io/access/input_bytes.h"

// LHE and HepMC files, plain or compressed.
namespace hepherd {

/// By its content.
bool is_event_text(InputBytes& file);

/// `mentioned` are the names that the job may mean as columns.
std::unique_ptr<Source> open_text_source(const Job& job, const std::vector<std::string>& mentioned);

nlohmann::ordered_json inspect_text_file(const std::string& path);

}  // namespace hepherd
