#include "io/root/side_objects.h"

#include <TClass.h>
#include <TFile.h>
#include <TFileMergeInfo.h>
#include <TKey.h>
#include <TLeaf.h>
#include <TObjString.h>
#include <TTree.h>
#include <fcntl.h>

#include <format>
#include <limits>
#include <memory>
#include <set>

#include "core/error.h"

namespace hepherd {
namespace {

constexpr const char* provenance_name = "hepherd.provenance";

/// Two trees can be joined if this is the same for both.
std::set<std::string> signature_of(TTree& tree) {
  std::set<std::string> leaves;
  for (const auto* leaf : TRangeDynCast<TLeaf>(tree.GetListOfLeaves())) {
    leaves.insert(std::format("{} {} {} {}", leaf->GetBranch()->GetName(), leaf->GetName(),
                              leaf->GetTypeName(), leaf->GetLenStatic()));
  }
  return leaves;
}

class Copier {
 public:
  Copier(const Survey& survey, TDirectory& output, bool with_content)
      : survey_(survey), output_(output), with_content_(with_content) {
    // Past this size ROOT would go on in a second file of its own naming.
    TTree::SetMaxTreeSize(std::numeric_limits<Long64_t>::max());
  }

  void add(const Segment& segment) {
    const File file(segment.path, O_RDONLY);
    const InputFile input(file, "");
    input.check_is(segment.identity);
    for (const auto& object : input.objects()) {
      if (object.path == survey_.tree_path) continue;
      if (object.is_tree) {
        add_tree(input.tree(object.path), object.path, segment.path);
      } else if (with_content_) {
        add_object(object, segment.path);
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
    for (const auto& [path, sum] : sums_) {
      directory_for(path, output_).WriteTObject(sum.get(), base_name(path).c_str());
    }
    std::vector<std::string> texts;
    texts.reserve(warnings_.size());
    for (const auto& [path, text] : warnings_) texts.push_back(text);
    return texts;
  }

 private:
  void add_tree(TTree& tree, const std::string& path, const std::string& file) {
    auto& variants = trees_[path];
    auto& joined = variants[signature_of(tree)];
    if (!joined) {
      std::string name = base_name(path);
      if (variants.size() > 1) {
        name += std::format("_{}", variants.size());
        warnings_.emplace(name, std::format("'{}' has other branches in '{}' than in the files "
                                            "before it, so those entries are in '{}'.",
                                            path, file, name));
      }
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

  void add_object(const InputFile::Object& object, const std::string& file) {
    TClass* type = TClass::GetClass(object.class_name.c_str(), true, true);
    // An RNTuple's key only points at its pages.
    const bool readable = type != nullptr && !object.class_name.ends_with("RNTuple");
    void* content = readable ? object.key->ReadObjectAny(type) : nullptr;
    if (content == nullptr) {
      warnings_.emplace(object.path, std::format("'{}' of '{}' is a {}, which cannot be copied.",
                                                 object.path, file, object.class_name));
      return;
    }
    if (const auto join_directory = type->GetDirectoryAutoAdd()) join_directory(content, nullptr);
    const auto destroy = [type](void* owned) { type->Destructor(owned); };
    std::unique_ptr<void, decltype(destroy)> owner(content, destroy);
    auto* as_object = static_cast<TObject*>(type->IsLoaded() && type->IsTObject()
                                                ? type->DynamicCast(TObject::Class(), content)
                                                : nullptr);

    if (as_object != nullptr && type->GetMerge() != nullptr) {
      auto& sum = sums_[object.path];
      if (!sum) {
        sum.reset(as_object);
        std::ignore = owner.release();
        return;
      }
      if (sum->IsA() == type && merge(*sum, *as_object)) return;
      warnings_.emplace(object.path,
                        std::format("'{}' of '{}' cannot be added to that of the files before it, "
                                    "so it is an earlier cycle of that name.",
                                    object.path, file));
    } else if (type == TObjString::Class() || type == TNamed::Class()) {
      const auto text =
          std::format("{}\n{}\n{}", object.path, as_object->GetName(), as_object->GetTitle());
      if (!texts_.insert(text).second) return;
    }
    directory_for(object.path, output_)
        .WriteObjectAny(content, type, base_name(object.path).c_str());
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
  std::map<std::string, std::map<std::set<std::string>, std::unique_ptr<TTree>>> trees_;
  std::map<std::string, std::unique_ptr<TObject>> sums_;
  std::set<std::string> texts_;
  /// One for each object.
  std::map<std::string, std::string> warnings_;
};

}  // namespace

std::map<std::string, std::uint64_t> list_side_objects(const InputFile& file,
                                                       const std::string& tree_path) {
  std::map<std::string, std::uint64_t> sizes;
  for (const auto& object : file.objects()) {
    if (object.path == tree_path) continue;
    const Long64_t baskets = object.is_tree ? file.tree(object.path).GetZipBytes() : 0;
    sizes[object.path] = static_cast<std::uint64_t>(object.key->GetNbytes() + baskets);
  }
  return sizes;
}

std::vector<std::string> copy_side_objects(const Survey& survey, TDirectory& output) {
  if (survey.side_objects.empty()) return {};
  Copier copier(survey, output, true);
  for (const Segment& segment : survey.segments) {
    if (segment.counts) copier.add(segment);
  }
  return copier.finish();
}

void copy_empty_side_trees(const Survey& survey, TDirectory& output) {
  if (survey.side_objects.empty()) return;
  Copier copier(survey, output, false);
  copier.add(*std::ranges::find(survey.segments, true, &Segment::counts));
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
