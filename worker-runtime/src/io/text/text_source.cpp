#include "io/text/text_source.h"

#include <nlohmann/json.hpp>

namespace hepherd {

bool is_event_text(InputBytes&) { return false; }
std::unique_ptr<Source> open_text_source(const Job&, const std::vector<std::string>&) { return {}; }
nlohmann::ordered_json inspect_text_file(const std::string&) { return {}; }

}  // namespace hepherd
