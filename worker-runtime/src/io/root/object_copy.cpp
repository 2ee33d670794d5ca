#include "io/root/object_copy.h"

#include <TBranch.h>
#include <TClass.h>
#include <TFile.h>
#include <TKey.h>
#include <TLeaf.h>
#include <TStreamerInfo.h>
#include <TTree.h>

#include <format>

#include "io/root/codec.h"
#include "io/root/object_links.h"

namespace hepherd {
namespace {

class CopiedKey final : public TKey {
 public:
  CopiedKey(const TKey& original, TDirectory& directory) : TKey(&directory) {
    SetNameTitle(original.GetName(), original.GetTitle());
    Build(&directory, original.GetClassName(), -1);
    fKeylen = static_cast<Short_t>(Sizeof());
    fObjlen = original.GetObjlen();
  }

  /// Its directory then owns it.
  void write(Bytes payload) {
    Create(static_cast<Int_t>(payload.size()));
    std::ranges::copy(payload, reinterpret_cast<std::byte*>(GetBuffer()));
    WriteFile(fMotherDir->AppendKey(this));
  }
};

Error damaged_object(const TKey& key, const InputFile& file) {
  return file.corrupt(std::format("its object '{}'", key.GetName()));
}

Buffer payload_of(const TKey& key, const InputFile& file) {
  const auto size = static_cast<std::uint64_t>(key.GetNbytes() - key.GetKeylen());
  const auto position = static_cast<std::uint64_t>(key.GetSeekKey() + key.GetKeylen());
  Buffer payload;
  if (size > file.bytes()->size() || key.GetObjlen() < 0 ||
      !file.bytes()->try_read(position, {payload.extend(size), size})) {
    throw damaged_object(key, file);
  }
  return payload;
}

}  // namespace

Buffer object_bytes(const TKey& key, const InputFile& file) {
  Buffer payload = payload_of(key, file);
  const auto size = static_cast<std::size_t>(key.GetObjlen());
  if (payload.size() >= size) return payload;
  Buffer raw;
  if (!decompress(payload.bytes(), {raw.extend(size), size})) throw damaged_object(key, file);
  return raw;
}

bool copy_object(const TKey& key, const InputFile& file, TDirectory& to) {
  auto copy = std::make_unique<CopiedKey>(key, to);
  const Buffer raw = object_bytes(key, file);
  const auto old_base = static_cast<std::uint32_t>(key.GetKeylen());
  const auto new_base = static_cast<std::uint32_t>(copy->GetKeylen());
  std::vector<std::uint32_t> links;
  if (new_base != old_base && !find_links(raw.bytes(), old_base, links)) return false;
  Buffer payload;
  if (links.empty()) {
    payload = payload_of(key, file);
  } else {
    Buffer unlinked;
    append_unlinked(raw.bytes(), old_base, links, unlinked);
    append_relinked(unlinked.bytes(), new_base, payload);
  }
  copy.release()->write(payload.bytes());
  return true;
}

void copy_class_descriptions(const InputFile& from, TFile& to) {
  for (const InputFile::Object& object : from.objects()) {
    if (object.is_process_id() && to.FindKey(object.path.c_str()) == nullptr)
      copy_object(*object.cycles.back(), from, to);
  }
  // Unsplit objects may hold classes that no branch names, so all but a tree's own are copied.
  const RootMessages quiet;
  const std::unique_ptr<TList> infos(from.root().GetStreamerInfoList());
  for (const auto* stored : TRangeDynCast<TStreamerInfo>(infos.get())) {
    TClass* type = stored != nullptr ? TClass::GetClass(stored->GetName(), true, true) : nullptr;
    if (type == nullptr || type->InheritsFrom(TTree::Class()) ||
        type->InheritsFrom(TBranch::Class()) || type->InheritsFrom(TLeaf::Class()))
      continue;
    TVirtualStreamerInfo* info = type->FindStreamerInfo(stored->GetCheckSum());
    if (info == nullptr) info = type->GetStreamerInfo(stored->GetClassVersion());
    if (info != nullptr) info->ForceWriteInfo(&to);
  }
}

}  // namespace hepherd
