#include "io/root/side_object_reader.h"

#include <TBranch.h>
#include <TClass.h>
#include <TKey.h>
#include <TLeaf.h>
#include <TTree.h>

#include <format>
#include <string_view>

namespace hepherd {

SideObject read_side_object(TKey& key, const InputFile& file) {
  TClass* type = TClass::GetClass(key.GetClassName(), true, true);
  // An RNTuple's key only points at its pages.
  if (type == nullptr || std::string_view(key.GetClassName()).ends_with("RNTuple")) return {};
  void* content = key.ReadObjectAny(type);
  if (content == nullptr) {
    if (type->IsLoaded()) throw file.corrupt(std::format("its object '{}'", key.GetName()));
    return {};
  }
  if (const auto join_directory = type->GetDirectoryAutoAdd()) join_directory(content, nullptr);
  const bool is_object = type->IsLoaded() && type->IsTObject();
  return {
      type,
      {content, [type](void* owned) { type->Destructor(owned); }},
      static_cast<TObject*>(is_object ? type->DynamicCast(TObject::Class(), content) : nullptr)};
}

void check_baskets(TTree& tree, const InputFile& file) {
  for (const auto* leaf : TRangeDynCast<TLeaf>(tree.GetListOfLeaves())) {
    TBranch& branch = *leaf->GetBranch();
    for (int i = 0; i < branch.GetWriteBasket(); ++i) {
      const RootMessages messages;
      if (branch.GetBasket(i) == nullptr || !messages.first_error().empty()) {
        throw file.corrupt(std::format("'{}' in its tree '{}'", branch.GetName(), tree.GetName()));
      }
      branch.DropBaskets("all");
    }
  }
}

}  // namespace hepherd
