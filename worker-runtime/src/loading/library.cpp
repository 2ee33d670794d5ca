#include "loading/library.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>

#include <cstdlib>
#include <cstring>
#include <format>
#include <memory>

#include "core/error.h"
#include "core/file.h"

namespace hepherd::loading {
namespace {

[[noreturn]] void refuse(const std::string& name, const std::string& problem) {
  throw Error("bad_processor", std::format("'{}' {}", name, problem));
}

/// The dynamic loader crashes on a library that was cut short.
void check_is_whole(const std::filesystem::path& library, const std::string& name) {
  const File file(library, O_RDONLY);
  Elf64_Ehdr header{};
  if (!file.try_read(0, std::as_writable_bytes(std::span(&header, 1))) ||
      std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_type != ET_DYN) {
    refuse(name, "is not a shared library. Name the .cpp file, or build it with -shared -fPIC.");
  }
  if (header.e_ident[EI_CLASS] == ELFCLASS64 &&
      header.e_shoff + std::uint64_t{header.e_shnum} * header.e_shentsize > file.size()) {
    refuse(name, "is cut short. Build or copy it again.");
  }
}

std::string readable(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return text ? text.get() : symbol;
}

std::string explain(const std::string& loader_error) {
  constexpr std::string_view undefined = "undefined symbol: ";
  const auto at = loader_error.rfind(undefined);
  if (at == std::string::npos) return std::format("cannot be loaded: {}.", loader_error);
  const auto begin = at + undefined.size();
  const std::string symbol =
      readable(loader_error.substr(begin, loader_error.find(',', begin) - begin));
  if (symbol.starts_with("hepherd::")) {
    return std::format("uses {}, which this hepherd lacks. Build it with this one's headers.",
                       symbol);
  }
  return std::format(
      "uses {}, which nothing defines. Define it, or build a .so that is linked with its library.",
      symbol);
}

std::string describe_standard_library(std::uint32_t code) {
  switch (code) {
    case 1:
      return "libstdc++ with _GLIBCXX_DEBUG";
    case 2:
      return "libstdc++ with _GLIBCXX_USE_CXX11_ABI=0";
    case 3:
      return "libstdc++ in its default mode";
    default:
      return "a standard library other than libstdc++";
  }
}

void check_abi(const Abi& built, const std::string& name) {
  if (built.version > this_abi.version) {
    refuse(name, std::format("was built for a later hepherd (processor interface {}; this one has "
                             "{}). Build it with this one's headers, or update hepherd.",
                             built.version, this_abi.version));
  }
  if (built.standard_library != this_abi.standard_library) {
    refuse(name, std::format("was built with {}. Build it with {}, as hepherd is.",
                             describe_standard_library(built.standard_library),
                             describe_standard_library(this_abi.standard_library)));
  }
}

}  // namespace

Make open_library(const std::filesystem::path& library, const std::string& name) {
  check_is_whole(library, name);
  void* handle = ::dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) refuse(name, explain(::dlerror()));

  const auto tell_abi = reinterpret_cast<void (*)(Abi*)>(::dlsym(handle, "hepherd_abi"));
  const auto make = reinterpret_cast<Make>(::dlsym(handle, "hepherd_make_processor"));
  if (tell_abi == nullptr || make == nullptr) {
    refuse(name, "names no processor. Add HEPHERD_PROCESSOR(YourClass) after the class.");
  }
  Abi built{};
  tell_abi(&built);
  check_abi(built, name);
  return make;
}

}  // namespace hepherd::loading
