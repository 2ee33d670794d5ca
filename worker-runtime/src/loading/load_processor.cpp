#include "loading/load_processor.h"

#include <dlfcn.h>

#include <filesystem>

#include "core/error.h"

namespace hepherd {

ProcessorCode load_processor(const std::string& processor, const std::string& place) {
  namespace fs = std::filesystem;
  const bool is_file = processor.starts_with('/');
  const fs::path plugins = fs::read_symlink("/proc/self/exe").parent_path() / "plugins";
  const fs::path library = !is_file                     ? plugins / (processor + ".so")
                           : processor.ends_with(".py") ? plugins / "python.so"
                                                        : fs::path(processor);
  void* handle = ::dlopen(library.c_str(), RTLD_NOW);
  if (handle == nullptr) throw Refusal("bad_processor", place, ::dlerror());
  ProcessorCode code;
  code.make = reinterpret_cast<decltype(code.make)>(::dlsym(handle, "hepherd_make_processor"));
  if (is_file) code.files = {processor};
  return code;
}

}  // namespace hepherd
