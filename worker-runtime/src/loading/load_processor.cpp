#include "loading/load_processor.h"

#include <unistd.h>

#include <filesystem>
#include <format>

#include "core/error.h"
#include "loading/library.h"
#include "loading/source.h"

namespace hepherd {
namespace {

namespace fs = std::filesystem;

loading::Make open_plugin(const std::string& name) {
  const fs::path library =
      fs::read_symlink("/proc/self/exe").parent_path() / "plugins" / (name + ".so");
  if (fs::exists(library)) return loading::open_library(library, library);
  if (name == "geant4") {
    throw Error("bad_processor", "geant4 is an optional install. Run 'make geant4' to add it.");
  }
  throw Error("bad_processor", std::format("'{}' is missing. Run 'make build'.", library.string()));
}

ProcessorCode load_file(const fs::path& file) {
  if (::access(file.c_str(), R_OK) != 0) throw_system_error("read '" + file.string() + "'");
  if (!fs::is_regular_file(file)) {
    throw Error("bad_processor", std::format("'{}' is not a file.", file.string()));
  }
  const fs::path kind = file.extension();
  if (kind == ".py") return {open_plugin("python"), {file}};
  if (kind == ".so") return {loading::open_library(file, file), {file}};
  if (kind == ".cpp" || kind == ".cc" || kind == ".cxx" || kind == ".C") {
    return loading::load_source(file);
  }
  throw Error("bad_processor",
              std::format("'{}' is not a .cpp, .cc, .cxx, .C, .so or .py file.", file.string()));
}

ProcessorCode load_built_in(const std::string& name) {
  if (name == "fastjet" || name == "geant4" || name == "pythia8") return {open_plugin(name)};
  throw Error("bad_processor",
              std::format("no built-in processor is called '{}'. Name fastjet, geant4, or a .cpp, "
                          ".so or .py file.",
                          name));
}

}  // namespace

ProcessorCode load_processor(const std::string& processor, const std::string& place) {
  try {
    return processor.starts_with('/') ? load_file(processor) : load_built_in(processor);
  } catch (const Error& error) {
    throw Refusal(error.code(), place, error.what());
  } catch (const fs::filesystem_error& error) {
    throw Refusal("system_error", place, error.what());
  }
}

}  // namespace hepherd
