#include "io/root/input_file.h"

#include <TFile.h>
#include <TKey.h>
#include <TTree.h>
#include <libdeflate.h>

#include <algorithm>
#include <array>
#include <format>
#include <map>
#include <set>
#include <string_view>

#include "core/error.h"
#include "core/names.h"
#include "io/root/big_endian.h"
#include "io/root/open_file.h"

namespace hepherd {
namespace {

Error unclosed(const std::string& path) {
  return {"unclosed_input",
          std::format("'{}' was never closed: what wrote it crashed or is still running, so it may "
                      "lack events.",
                      path)};
}

/// ROOT would "recover" a cut or unclosed file, and give fewer events with only a warning.
void check_whole(InputBytes& file, const std::string& place) {
  std::array<std::byte, 64> bytes{};
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  if (!file.try_read(0, bytes) || !text.starts_with("root")) {
    throw Refusal(
        "not_a_root_file", place,
        std::format("'{}' is {}.", file.path(), file.size() == 0 ? "empty" : "not a ROOT file"));
  }
  const bool wide = load_big<std::uint32_t>(&bytes[4]) >= 1'000'000;
  const auto field = [&](std::size_t number) -> std::uint64_t {
    return wide ? load_big<std::uint64_t>(&bytes[12 + 8 * number])
                : load_big<std::uint32_t>(&bytes[12 + 4 * number]);
  };
  const std::uint64_t end = field(0);
  const std::uint64_t free_list = field(1);
  if (end > file.size()) {
    throw Error("truncated_input", std::format("'{}' is truncated: it has {} of its {} bytes. Copy "
                                               "it again.",
                                               file.path(), file.size(), end));
  }
  if (free_list == 0) throw unclosed(file.path());
  // A live basket past the end was written after the header last was.
  if (file.try_read(end, bytes) && load_big<std::uint32_t>(&bytes[0]) < (1U << 31) &&
      text.find("\7TBasket") != std::string_view::npos) {
    throw unclosed(file.path());
  }
}

/// Geant4 stores no UUID, and ROOT then makes one up at each opening.
std::string mark_of(TFile& root, InputBytes& file) {
  std::vector<char> start(std::min<std::uint64_t>(file.size(), 4096));
  std::array<char, 18> stored{};  // with its version
  char* end = stored.data();
  TUUID(root.GetUUID()).FillBuffer(end);
  const bool is_stored = !file.try_read(0, std::as_writable_bytes(std::span(start))) ||
                         !std::ranges::search(start, std::span(stored).subspan(2)).empty();
  return is_stored ? root.GetUUID().AsString()
                   : std::format("{:08x}", libdeflate_crc32(0, start.data(), start.size()));
}

void list_objects(TDirectory& directory, const std::string& prefix,
                  std::vector<InputFile::Object>& objects) {
  // ROOT lists the newest cycle first and uproot the oldest, so the order says nothing.
  std::map<std::string, std::vector<TKey*>> keys;
  std::vector<std::string> names;
  for (auto* key : TRangeDynCast<TKey>(directory.GetListOfKeys())) {
    if (!keys.contains(key->GetName())) names.emplace_back(key->GetName());
    keys[key->GetName()].push_back(key);
  }
  for (const std::string& name : names) {
    auto& cycles = keys[name];
    std::ranges::sort(cycles, {}, &TKey::GetCycle);
    const std::string type = cycles.back()->GetClassName();
    if (type == "TDirectoryFile" || type == "TDirectory") {
      if (TDirectory* inner = directory.GetDirectory(name.c_str())) {
        list_objects(*inner, prefix + name + "/", objects);
      }
    } else {
      const bool is_tree = type == "TTree" || type == "TNtuple" || type == "TNtupleD";
      objects.push_back({prefix + name, type, is_tree, cycles});
    }
  }
}

}  // namespace

bool looks_like_root_file(InputBytes& file) {
  std::array<char, 4> start{};
  return file.try_read(0, std::as_writable_bytes(std::span(start))) &&
         std::string_view(start.data(), start.size()) == "root";
}

bool is_bad_file(const Error& error) {
  static const std::set<std::string> codes{"missing_file",   "not_a_root_file", "truncated_input",
                                           "unclosed_input", "corrupt_input",   "missing_tree"};
  return codes.contains(error.code());
}

InputFile::InputFile(const std::string& path, const std::string& place)
    : bytes_(open_input(path)), path_(bytes_->path()) {
  check_whole(*bytes_, place);
  const TDirectory::TContext keep_current_directory;
  root_ = open_root_file(*bytes_);
  if (root_->TestBit(TFile::kRecovered)) throw unclosed(path_);
  if (root_->IsZombie()) {
    throw Error("corrupt_input", std::format("'{}' is corrupt: ROOT cannot open it.", path_));
  }
  identity_ = std::format("{}:{}", mark_of(*root_, *bytes_), bytes_->size());
  list_objects(*root_, "", objects_);
}

void InputFile::check_is(const std::string& identity) const {
  if (identity == identity_) return;
  throw Error("input_changed", std::format("'{}' changed while the job ran.", path_));
}

InputFile::~InputFile() = default;

const InputFile::Object& InputFile::choose_tree(const std::optional<std::string>& wanted,
                                                const std::string& place) const {
  std::vector<std::string> trees;
  for (const Object& object : objects_) {
    if (object.is_tree) trees.push_back(object.path);
  }
  // Beside RNTuples, the only TTree stays the default, unless one of them is `Events`.
  const std::string only_tree = trees.size() == 1 ? trees.front() : "";
  for (const Object& object : objects_) {
    if (object.is_rntuple()) trees.push_back(object.path);
  }
  std::string name = "Events";
  if (trees.size() == 1) name = trees.front();
  if (!only_tree.empty() && std::ranges::count(trees, name) == 0) name = only_tree;
  name = wanted.value_or(name);
  name.erase(0, name.find_first_not_of('/'));
  const auto same = std::ranges::find(objects_, name, &Object::path);
  if (std::ranges::count(trees, name) != 0) return *same;

  constexpr std::size_t most_trees = 50;
  std::string problem;
  if (same != objects_.end()) {
    problem = std::format("'{}' in '{}' is a {}, not a TTree or an RNTuple.", name, path_,
                          same->class_name);
  } else if (trees.empty()) {
    problem = std::format("'{}' has no tree{}.", path_, wanted ? " '" + name + "'" : "");
  } else if (!wanted) {
    problem = std::format("'{}' has several trees: name one of {}.", path_,
                          list_names(trees, most_trees));
  } else {
    const auto advice = did_you_mean(name, trees);
    problem =
        std::format("'{}' has no tree '{}'.{}", path_, name,
                    advice.empty() ? " It has " + list_names(trees, most_trees) + "." : advice);
  }
  throw Refusal("missing_tree", place, problem);
}

TTree& InputFile::tree(const std::string& path) const {
  const auto object = std::ranges::find(objects_, path, &Object::path);
  auto* tree = object != objects_.end() ? object->cycles.back()->ReadObject<TTree>() : nullptr;
  if (tree == nullptr) throw corrupt("its tree '" + path + "'");
  return *tree;
}

Error InputFile::corrupt(const std::string& what) const {
  return {"corrupt_input", std::format("'{}' is corrupt: {} cannot be read.", path_, what)};
}

}  // namespace hepherd
