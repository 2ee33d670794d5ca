#include "io/ttree/branch_form.h"

#include <TBranchElement.h>
#include <TBranchObject.h>
#include <TFile.h>
#include <TLeaf.h>
#include <TStreamerElement.h>
#include <TStreamerInfo.h>
#include <TTree.h>

#include <algorithm>
#include <format>

#include "io/ttree/leaf_items.h"

namespace hepherd {
namespace {

/// A byte count and a version.
constexpr std::size_t class_header_bytes = 6;
constexpr std::size_t size_bytes = 4;

bool is_in_collection(const TBranchElement& branch) {
  return branch.GetType() == TBranchElement::kClonesMemberNode ||
         branch.GetType() == TBranchElement::kSTLMemberNode;
}

bool holds_only_branches(TBranch& branch) {
  return is_unfilled(branch) ||
         (!counts_collection(branch) && !branch.GetListOfBranches()->IsEmpty());
}

std::string describe_item(const EntryItem& item) {
  std::string text(name_of(item.type));
  for (const auto length : item.shape) text += std::format("[{}]", length);
  if (const auto packing = item.packing) {
    text +=
        std::format(" packed as {},{},{}", packing->low, packing->factor, packing->mantissa_bits);
  }
  return text;
}

/// An array whose counter is in another branch can only be found if nothing after it varies.
BranchForm form_of_leaves(TBranch& branch) {
  using enum EntryItem::Kind;
  BranchForm form;
  const auto leaves = leaves_of(branch);
  auto& items = form.entry.items;
  bool is_readable = true;
  for (const TLeaf* leaf : leaves) {
    EntryItem item = item_of(*leaf);
    if (item.type == Type::unsupported)
      return {.obstacle = std::format("a leaf of the class {}", leaf->ClassName())};
    if (const TLeaf* count = leaf->GetLeafCount(); count != nullptr && !item.is_text) {
      item.counter = static_cast<std::size_t>(std::ranges::find(leaves, count) - leaves.begin());
      item.kind = item.counter < items.size() ? counted : rest;
    }
    is_readable &= item.kind == fixed || std::ranges::count(items, rest, &EntryItem::kind) == 0;
    form.signature += std::format("{}{}{} {}", items.empty() ? "" : ", ", describe_item(item),
                                  item.kind == fixed ? "" : "[]",
                                  leaves.size() > 1 ? leaf->GetName() : leaf->ClassName());
    items.push_back(item);
  }
  form.type_name = leaves.size() == 1 ? leaves.front()->GetTypeName() : "a list of leaves";
  if (items.size() == 1 && !items.front().is_text && !items.front().packing)
    form.content = Content::values;
  if (!is_readable) items.clear();
  return form;
}

/// A number, or an array of them, in a split object.
std::optional<BranchForm> form_of_numbers(TBranchElement& branch, const TStreamerElement* member) {
  const int code = branch.GetStreamerType();
  if (branch.GetID() < 0 || code <= 0 || code >= TVirtualStreamerInfo::kObject) return std::nullopt;
  EntryItem item = item_of(code % TVirtualStreamerInfo::kOffsetL, member);
  BranchForm form{.type_name = member != nullptr ? member->GetTypeName() : "numbers"};
  const bool is_pointer = code > TVirtualStreamerInfo::kOffsetP;
  if (member != nullptr) item.shape = shape_in(branch.GetName(), member->GetArrayLength());
  const bool has_unknown_shape = member == nullptr && code > TVirtualStreamerInfo::kOffsetL;
  form.signature = std::format("{} (code {})", describe_item(item), code);
  if (item.type == Type::unsupported || has_unknown_shape ||
      (is_pointer && (is_in_collection(branch) || !item.shape.empty())))
    return form;
  if (is_pointer || is_in_collection(branch)) item.kind = EntryItem::Kind::rest;
  // A pointer's values follow a byte that says whether it is null.
  form.entry = {is_pointer ? std::size_t{1} : 0, {item}};
  if (!is_pointer && !item.packing) form.content = Content::values;
  return form;
}

BranchForm form_of_element(TBranchElement& branch, const TStreamerElement* member) {
  using enum EntryItem::Kind;
  if (counts_collection(branch)) {
    return {.content = Content::values, .entry = {0, {{.type = Type::int32}}}, .type_name = "int"};
  }
  if (auto numbers = form_of_numbers(branch, member)) return *numbers;
  const bool is_whole = branch.GetID() < 0;
  BranchForm form{.type_name = member != nullptr ? member->GetTypeName()
                               : is_whole        ? branch.GetClassName()
                                                 : "an object"};
  auto item = member == nullptr || member->GetArrayLength() == 0 ? item_of_class(form.type_name)
                                                                 : std::nullopt;
  form.signature = form.type_name;
  // An unsplit object's entries do not say which version of its class they are of.
  if (!item && form.type_name.find('<') == std::string::npos) {
    form.signature += std::format(" (checksum {})", branch.GetCheckSum());
  }
  if (!item) form.content = Content::linked_bytes;
  if (!item || (is_in_collection(branch) && item->kind == nested)) return form;

  const bool is_bare_text =
      item->kind == sized && item->is_text && (is_whole || form.type_name == "TString");
  form.entry.header_bytes =
      is_bare_text ? 0 : class_header_bytes + (item->kind == nested ? size_bytes : 0);
  if (is_in_collection(branch)) item->kind = nested;
  form.entry.items = {*item};
  return form;
}

}  // namespace

StoredClasses::StoredClasses(TFile& file) : file_(file) {}
StoredClasses::~StoredClasses() = default;

std::set<std::pair<std::string, std::uint32_t>> StoredClasses::checksums() const {
  std::set<std::pair<std::string, std::uint32_t>> all;
  for (const auto* info : TRangeDynCast<TStreamerInfo>(infos_.get())) {
    if (info != nullptr) all.emplace(info->GetName(), info->GetCheckSum());
  }
  return all;
}

const TStreamerElement* StoredClasses::member_of(TBranch& branch) {
  if (!infos_) infos_.reset(file_.GetStreamerInfoList());
  auto* element = dynamic_cast<TBranchElement*>(&branch);
  if (element == nullptr || element->GetID() < 0) return nullptr;
  std::string name = branch.GetName();
  name.erase(std::min(name.find('['), name.size()));
  name.erase(0, name.rfind('.') + 1);
  for (const auto* info : TRangeDynCast<TStreamerInfo>(infos_.get())) {
    if (info == nullptr || std::string_view(info->GetName()) != element->GetClassName()) continue;
    const bool is_its_version = element->GetCheckSum() != 0
                                    ? info->GetCheckSum() == element->GetCheckSum()
                                    : info->GetClassVersion() == element->GetClassVersion();
    if (is_its_version)
      return static_cast<const TStreamerElement*>(info->GetElements()->FindObject(name.c_str()));
  }
  return nullptr;
}

BranchForm form_of(TBranch& branch, StoredClasses& classes) {
  auto* element =
      branch.IsA() == TBranchElement::Class() ? static_cast<TBranchElement*>(&branch) : nullptr;
  const bool is_plain = branch.IsA() == TBranch::Class();
  if (!is_plain && element == nullptr && branch.IsA() != TBranchObject::Class()) {
    return {.obstacle = std::format("a branch of the class {}", branch.ClassName())};
  }
  if (*branch.GetFileName() != 0) return {.obstacle = "data kept in another file"};
  if (is_unfilled(branch) && branch.GetMother() == &branch) return {.obstacle = "no entries"};
  const TStreamerElement* member = is_plain ? nullptr : classes.member_of(branch);
  if (holds_only_branches(branch)) {
    return {.has_entries = false,
            .type_name = member != nullptr ? member->GetTypeName()
                         : is_plain        ? "branches"
                                           : branch.GetClassName()};
  }
  if (branch.GetEntries() < branch.GetTree()->GetEntries())
    return {.obstacle = "fewer entries than its tree"};
  if (is_plain) return form_of_leaves(branch);
  if (element != nullptr) return form_of_element(*element, member);
  return {.content = Content::linked_bytes,
          .type_name = branch.GetClassName(),
          .signature = std::format("{} (TBranchObject)", branch.GetClassName())};
}

std::vector<TLeaf*> leaves_of(TBranch& branch) {
  std::vector<TLeaf*> leaves;
  for (auto* leaf : TRangeDynCast<TLeaf>(branch.GetListOfLeaves())) leaves.push_back(leaf);
  return leaves;
}

std::vector<TBranch*> counters_of(TBranch& branch) {
  std::vector<TBranch*> counters;
  const auto add = [&](TBranch* counter) {
    if (counter != nullptr && counter != &branch && std::ranges::count(counters, counter) == 0)
      counters.push_back(counter);
  };
  if (const auto* element = dynamic_cast<TBranchElement*>(&branch)) {
    add(element->GetBranchCount());
    add(element->GetBranchCount2());
  }
  for (const TLeaf* leaf : leaves_of(branch)) {
    if (const TLeaf* count = leaf->GetLeafCount()) add(count->GetBranch());
  }
  return counters;
}

bool leaves_offsets_out(TBranch& branch) {
  const auto leaves = leaves_of(branch);
  return branch.GetIOFeatures().Test(ROOT::Experimental::EIOFeatures::kGenerateOffsetMap) &&
         leaves.size() == 1 && leaves.front()->CanGenerateOffsetArray();
}

std::vector<TBranch*> members_of(TBranch& branch) {
  std::vector<TBranch*> members;
  for (auto* member : TRangeDynCast<TBranch>(branch.GetListOfBranches())) {
    if (member != nullptr) members.push_back(member);
  }
  return members;
}

bool is_unfilled(TBranch& branch) {
  return branch.GetWriteBasket() == 0 && branch.GetListOfBaskets()->IsEmpty() &&
         branch.GetTree()->GetEntries() > 0 &&
         std::ranges::all_of(members_of(branch),
                             [](TBranch* member) { return is_unfilled(*member); });
}

bool counts_collection(const TBranch& branch) {
  const auto* element = dynamic_cast<const TBranchElement*>(&branch);
  return element != nullptr && (element->GetType() == TBranchElement::kClonesNode ||
                                element->GetType() == TBranchElement::kSTLNode);
}

}  // namespace hepherd
