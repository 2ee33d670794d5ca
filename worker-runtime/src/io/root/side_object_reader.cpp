#include "io/root/side_object_reader.h"

#include <TBranch.h>
#include <TClass.h>
#include <TKey.h>
#include <TLeaf.h>
#include <TObjString.h>
#include <TTree.h>

#include <format>

#include "io/root/object_copy.h"

namespace hepherd {

std::shared_ptr<TObject> read_side_object(TKey& key, const InputFile& file) {
  TClass* type = TClass::GetClass(key.GetClassName(), true, true);
  const bool is_text = type == TObjString::Class() || type == TNamed::Class();
  if (is_text ||
      (type != nullptr && type->IsLoaded() && type->IsTObject() && type->GetMerge() != nullptr)) {
    // Such as for a list of objects with no dictionary, which ROOT leaves out.
    const RootMessages messages;
    std::shared_ptr<TObject> object(key.ReadObject<TObject>());
    if (!object) throw file.corrupt(std::format("its object '{}'", key.GetName()));
    if (const auto join_directory = type->GetDirectoryAutoAdd())
      join_directory(dynamic_cast<void*>(object.get()), nullptr);
    if (messages.first_error().empty()) return object;
  }
  object_bytes(key, file);
  return nullptr;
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
