#include "io/rntuple/rntuple.h"

namespace hepherd {

std::unique_ptr<Table> open_rntuple(const InputFile&, const std::string&, std::uint64_t) {
  throw Refusal("missing_tree", "input.tree", "an RNTuple cannot be read.");
}
std::unique_ptr<Sink> make_rntuple_sink(OutputLayout) {
  throw Refusal("bad_value", "format", "an RNTuple cannot be written.");
}
std::unique_ptr<SealedFile> open_sealed_rntuple(const std::string&, const std::string&) {
  throw Refusal("bad_value", "format", "an RNTuple cannot be written.");
}

}  // namespace hepherd
