#include "io/root/side_objects.h"

#include <TClass.h>
#include <TFile.h>
#include <TFileMergeInfo.h>
#include <TKey.h>
#include <TLeaf.h>
#include <TObjString.h>
#include <TTree.h>

#include <algorithm>
#include <charconv>
#include <format>
#include <limits>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <set>

#include "core/error.h"
#include "io/root/object_copy.h"
#include "io/root/side_ntuples.h"
#include "io/root/side_object_reader.h"

namespace hepherd {
namespace {

constexpr const char* provenance_name = "hepherd.provenance";
constexpr Long64_t small_tree_bytes = 1 << 20;

/// Two trees can be joined if this is the same for both.
std::set<std::string> signature_of(TTree& tree) {
  std::set<std::string> leaves;
  for (const auto* leaf : TRangeDynCast<TLeaf>(tree.GetListOfLeaves())) {
    leaves.insert(std::format("{} {} {} {}", leaf->GetBranch()->GetName(), leaf->GetName(),
                              leaf->GetTypeName(), leaf->GetLenStatic()));
  }
  return leaves;
}

/// The input's tree that a tree in an output holds entries of: `Runs_2` is variant 2 of `Runs`.
struct Variant {
  std::string path;
  int number = 1;
};

Variant variant_at(const std::string& path, const Survey& survey) {
  const auto mark = path.rfind('_');
  if (mark == std::string::npos || std::ranges::binary_search(survey.side_objects, path)) {
    return {path};
  }
  Variant variant{path.substr(0, mark)};
  std::from_chars(path.data() + mark + 1, path.data() + path.size(), variant.number);
  return variant;
}

class Copier {
 public:
  Copier(const Survey& survey, TDirectory& output, bool with_content)
      : survey_(survey), output_(output), with_content_(with_content), ntuples_(output) {
    // Past this size ROOT would go on in a second file of its own naming.
    TTree::SetMaxTreeSize(std::numeric_limits<Long64_t>::max());
  }

  void add(const Segment& segment) {
    const InputFile input(segment.path, "");
    input.check_is(segment.identity);
    for (const auto& object : input.objects()) {
      if (survey_.holds_events(object.path)) continue;
      if (object.is_tree) {
        TTree& tree = input.tree(object.path);
        if (with_content_ && tree.GetZipBytes() > small_tree_bytes) check_baskets(tree, input);
        add_tree(tree, object.path, segment.path);
      } else if (object.is_rntuple()) {
        add_ntuple(input, object, object.path, segment.path);
      } else if (with_content_) {
        for (TKey* key : object.cycles) {
          add_object(*key, input, object.path, key == object.cycles.back(), segment.path);
        }
      }
    }
  }

  /// Takes what another `Copier` wrote as it would have taken that one's inputs.
  void add(const Carrier& carrier) {
    const InputFile input(carrier.path, "");
    std::multimap<int, const InputFile::Object*> trees;  // in the order that their inputs came
    for (const auto& object : input.objects()) {
      if (object.path == survey_.tree_path) continue;
      if (object.is_tree || object.is_rntuple()) {
        trees.emplace(variant_at(object.path, survey_).number, &object);
      } else if (with_content_) {
        add_carried_cycles(object, input, carrier.first_input);
      }
    }
    for (const auto& [number, object] : trees) {
      if (number > 1 && !with_content_) break;
      const std::string path = variant_at(object->path, survey_).path;
      if (object->is_tree) {
        add_tree(input.tree(object->path), path, carrier.first_input);
      } else {
        add_ntuple(input, *object, path, carrier.first_input);
      }
    }
  }

  std::vector<std::string> finish() {
    for (auto& [path, variants] : trees_) {
      for (auto& [signature, tree] : variants) {
        tree->FlushBaskets();
        tree->GetDirectory()->WriteTObject(tree.get(), nullptr, "Overwrite");
      }
    }
    ntuples_.finish();
    for (const auto& [path, sum] : sums_) {
      directory_for(path, output_).WriteTObject(sum.get(), base_name(path).c_str());
    }
    std::vector<std::string> texts;
    texts.reserve(warnings_.size());
    for (const auto& [path, text] : warnings_) texts.push_back(text);
    return texts;
  }

 private:
  void add_carried_cycles(const InputFile::Object& object, const InputFile& input,
                          const std::string& file) {
    std::vector<TKey*> cycles = object.cycles;
    if (object.path == provenance_name) {
      cycles.pop_back();  // the part's own
    } else if (TClass* type = TClass::GetClass(object.class_name.c_str(), true, true);
               type != nullptr && type->GetMerge() != nullptr) {
      // The sum was begun first and written last. The other cycles could not be added to it.
      std::ranges::rotate(cycles, cycles.end() - 1);
    }
    for (TKey* key : cycles) add_object(*key, input, object.path, true, file);
  }

  void add_tree(TTree& tree, const std::string& path, const std::string& file) {
    auto& variants = trees_[path];
    auto& joined = variants[signature_of(tree)];
    if (!joined) {
      std::string name = base_name(path);
      if (variants.size() > 1) name = warn_of_variant(path, variants.size(), "branches", file);
      const TDirectory::TContext made_in(&directory_for(path, output_));
      joined.reset(tree.CloneTree(0));
      if (!joined) throw cannot_copy(path, file);
      joined->SetName(name.c_str());
      joined->SetAutoSave(0);
      tree.CopyAddresses(joined.get(), true);
    }
    if (!with_content_ || tree.GetEntries() == 0) return;
    const Long64_t expected = joined->GetEntries() + tree.GetEntries();
    joined->CopyEntries(&tree, -1, "fast", true);
    if (joined->GetEntries() != expected) throw cannot_copy(path, file);
  }

  void add_ntuple(const InputFile& input, const InputFile::Object& object, const std::string& path,
                  const std::string& file) {
    auto descriptor = read_side_ntuple(input, object.path);
    if (!descriptor) return add_object(*object.cycles.back(), input, object.path, true, file);
    if (!with_content_) descriptor->clusters.clear();
    const std::size_t number = ntuples_.add(std::move(*descriptor), input, path);
    if (number > 1) warn_of_variant(path, number, "fields or encodings", file);
  }

  /// Returns the variant's name.
  std::string warn_of_variant(const std::string& path, std::size_t number, const char* members,
                              const std::string& file) {
    std::string name = std::format("{}_{}", base_name(path), number);
    warnings_.emplace(name, std::format("'{}' has other {} in '{}' than in the files before it, so "
                                        "those entries are in '{}'.",
                                        path, members, file, name));
    return name;
  }

  void add_object(TKey& key, const InputFile& input, const std::string& path, bool is_last_cycle,
                  const std::string& file) {
    const std::shared_ptr<TObject> object = read_side_object(key, input);
    TDirectory& directory = directory_for(path, output_);
    if (!object) {
      if (described_.insert(input.identity()).second)
        copy_class_descriptions(input, *output_.GetFile());
      // An RNTuple's key only points at its pages.
      const std::string_view class_name = key.GetClassName();
      if (class_name == "TProcessID") return;
      if (class_name.ends_with("RNTuple") || !copy_object(key, input, directory)) {
        warnings_.emplace(path, std::format("'{}' of '{}' is a {}, which cannot be copied.", path,
                                            file, class_name));
      }
      return;
    }
    if (object->IsA()->GetMerge() != nullptr) {
      if (!is_last_cycle) return;  // an earlier state of the same sum
      auto& sum = sums_[path];
      if (!sum) {
        sum = object;
        return;
      }
      if (sum->IsA() == object->IsA() && merge(*sum, *object)) return;
      warnings_.emplace(path,
                        std::format("'{}' of '{}' cannot be added to that of the files before it, "
                                    "so it is an earlier cycle of that name.",
                                    path, file));
    } else if (!texts_
                    .insert(std::format("{}\n{}\n{}", path, object->GetName(), object->GetTitle()))
                    .second) {
      return;
    }
    directory.WriteTObject(object.get(), base_name(path).c_str());
  }

  bool merge(TObject& sum, TObject& more) {
    TList list;
    list.Add(&more);
    TFileMergeInfo info(&output_);
    const TDirectory::TContext copies_belong_to_none(nullptr);
    return sum.IsA()->GetMerge()(dynamic_cast<void*>(&sum), &list, &info) >= 0;
  }

  static Error cannot_copy(const std::string& path, const std::string& file) {
    return {"side_object_failed",
            std::format("cannot copy the tree '{}' of '{}'. To do without it, set side_objects: "
                        "false on the stream.",
                        path, file)};
  }

  const Survey& survey_;
  TDirectory& output_;
  bool with_content_;
  SideNTuples ntuples_;
  std::map<std::string, std::map<std::set<std::string>, std::unique_ptr<TTree>>> trees_;
  std::map<std::string, std::shared_ptr<TObject>> sums_;
  std::set<std::string> texts_;
  /// The files whose classes the output describes.
  std::set<std::string> described_;
  /// One for each object.
  std::map<std::string, std::string> warnings_;
};

}  // namespace

SideObjects survey_side_objects(const InputFile& file, const Survey& survey) {
  SideObjects found;
  for (const auto& object : file.objects()) {
    if (survey.holds_events(object.path)) continue;
    if (object.path != provenance_name && !object.is_process_id())
      found.paths.push_back(object.path);
    for (const TKey* key : object.cycles)
      found.bytes += static_cast<std::uint64_t>(key->GetNbytes());
    if (object.is_tree) {
      TTree& tree = file.tree(object.path);
      found.bytes += static_cast<std::uint64_t>(tree.GetZipBytes());
      if (tree.GetZipBytes() <= small_tree_bytes) check_baskets(tree, file);
    } else if (object.is_rntuple()) {
      const auto descriptor = read_side_ntuple(file, object.path).value_or(ntuple::Descriptor{});
      found.bytes += page_bytes(descriptor);
      if (page_bytes(descriptor) <= small_tree_bytes) check_pages(descriptor, file, object.path);
    } else if (const auto read = read_side_object(*object.cycles.back(), file);
               read && object.path == provenance_name) {
      const auto record = nlohmann::json::parse(read->GetName(), nullptr, false);
      const nlohmann::json::json_pointer flag("/side_objects/cover_more_than_read");
      found.cover_more_than_read = record.contains(flag) && record.at(flag) == true;
    }
  }
  return found;
}

std::vector<std::string> copy_side_objects(const Survey& survey, TDirectory& output) {
  if (survey.side_bytes == 0) return {};
  if (std::ranges::none_of(survey.segments, &Segment::is_carried)) {
    copy_empty_side_trees(survey, output);
    return {};
  }
  Copier copier(survey, output, true);
  for (const Carrier& carrier : survey.carriers) copier.add(carrier);
  for (const Segment& segment : survey.segments) {
    if (survey.carriers.empty() && segment.is_carried()) copier.add(segment);
  }
  return copier.finish();
}

void copy_empty_side_trees(const Survey& survey, TDirectory& output) {
  if (survey.side_bytes == 0) return;
  Copier copier(survey, output, false);
  if (survey.carriers.empty()) {
    copier.add(*std::ranges::find(survey.segments, true, &Segment::counts));
  } else {
    copier.add(survey.carriers.front());
  }
  copier.finish();
}

void write_provenance(const std::string& text, TDirectory& output) {
  const TObjString object(text.c_str());
  output.WriteTObject(&object, provenance_name);
}

TDirectory& directory_for(const std::string& path, TDirectory& top) {
  const auto slash = path.find('/');
  if (slash == std::string::npos) return top;
  TDirectory* inner = top.mkdir(path.substr(0, slash).c_str(), "", true);
  if (inner == nullptr) {
    throw Error("side_object_failed", std::format("cannot make the directory of '{}'.", path));
  }
  return directory_for(path.substr(slash + 1), *inner);
}

std::string base_name(const std::string& path) { return path.substr(path.rfind('/') + 1); }

}  // namespace hepherd
