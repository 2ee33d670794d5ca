#include "io/ttree/link_tracer.h"

#include <TBasket.h>
#include <TBranch.h>
#include <TBufferFile.h>
#include <TClass.h>
#include <TTree.h>

#include <algorithm>
#include <format>

#include "io/root/big_endian.h"
#include "io/root/object_links.h"
#include "io/ttree/graft.h"
#include "io/ttree/protected_member.h"

namespace hepherd {
namespace {

/// It reads what a pointer points to, but gives null: without a dictionary ROOT takes each pointer
/// to own its object, and would free a shared one twice.
class TracingBuffer final : public TBufferFile {
 public:
  explicit TracingBuffer(const TBuffer& original) : TBufferFile(kRead, original.BufferSize()) {
    std::copy_n(original.Buffer(), original.BufferSize(), Buffer());
    SetParent(original.GetParent());
  }

  void* ReadObjectAny(const TClass* /*cast*/) override {
    pointers.push_back(static_cast<std::uint64_t>(Length()));
    TClass* type = nullptr;
    wanted_class_ = &type;
    void* object = TBufferFile::ReadObjectAny(nullptr);
    // A link names no class.
    if (object != nullptr && type != nullptr)
      objects.emplace_back(object, [type](void* own) { type->Destructor(own); });
    return nullptr;
  }

  TClass* ReadClass(const TClass* required, UInt_t* tag) override {
    TClass* type = TBufferFile::ReadClass(required, tag);
    if (TClass** wanted = std::exchange(wanted_class_, nullptr)) *wanted = type;
    return type;
  }

  std::vector<std::uint64_t> pointers;
  std::vector<std::shared_ptr<void>> objects;

 private:
  TClass** wanted_class_ = nullptr;
};

}  // namespace

LinkTracer::LinkTracer(const OriginTree& tree)
    : file_(tree.file, ""), tree_(file_.tree(tree.path)) {
  file_.check_is(tree.identity);
  tree_.SetCacheSize(0);
}

void LinkTracer::add_links(const std::vector<int>& branch_position, std::uint64_t entry,
                           Bytes bytes, std::uint64_t position, std::vector<std::uint32_t>& links) {
  const RootMessages messages;
  TBranch& branch = branch_at(tree_, branch_position);
  const std::span starts(branch.GetBasketEntry(),
                         static_cast<std::size_t>(branch.GetWriteBasket()) + 1);
  const auto number =
      std::ranges::upper_bound(starts, static_cast<Long64_t>(entry)) - starts.begin() - 1;
  TBasket* basket = branch.GetBasket(static_cast<Int_t>(number));
  if (basket == nullptr)
    throw file_.corrupt(std::format("entry {} of '{}'", entry, branch.GetName()));
  auto* tracing = dynamic_cast<TracingBuffer*>(basket->GetBufferRef());
  if (tracing == nullptr) {
    tracing = new TracingBuffer(*basket->GetBufferRef());
    delete std::exchange(OpenBasket::buffer_of(*basket), tracing);
  }
  tracing->pointers.clear();
  tracing->objects.clear();
  // Reading into a used object would grow its collections, which breaks the strings in them.
  branch.GetMother()->ResetAddress();
  if (branch.GetEntry(static_cast<Long64_t>(entry), 1) <= 0 || !messages.first_error().empty()) {
    throw Error("unsupported_column",
                std::format("entry {0} of '{1}' in '{2}' holds pointers that ROOT cannot follow "
                            "without a dictionary, so it cannot be moved. Add drop: ['{1}'].",
                            entry, branch.GetMother()->GetName(), file_.bytes()->path()));
  }
  for (const std::uint64_t pointer : tracing->pointers) {
    const std::uint64_t at = pointer - position;
    if (at >= bytes.size() || bytes.size() - at < 4) continue;
    // 0 is a null pointer, 1 the entry's own object, and links to classes were all found before.
    const auto word = load_big<std::uint32_t>(&bytes[at]);
    if (word > 1 && word < byte_count_bit) links.push_back(static_cast<std::uint32_t>(at));
  }
  std::ranges::sort(links);
  links.erase(std::ranges::unique(links).begin(), links.end());
}

}  // namespace hepherd
