#include "io/ttree/leaf_items.h"

#include <TClassEdit.h>
#include <TDataType.h>
#include <TStreamerElement.h>

#include <cstdlib>
#include <map>
#include <set>
#include <string_view>

#include "io/ttree/protected_member.h"

namespace hepherd {
namespace {

EntryItem packed_item(Type type, const TStreamerElement* element) {
  constexpr int usual_float16_bits = 12;
  Packing packing;
  if (element != nullptr) packing = {element->GetFactor(), element->GetXmin()};
  // With no range, ROOT keeps the number of bits as the range's start.
  if (packing.factor == 0) packing.mantissa_bits = static_cast<int>(packing.low);
  if (packing.mantissa_bits == 0 && type == Type::float32)
    packing.mantissa_bits = usual_float16_bits;
  return {.type = type, .packing = packing};
}

std::optional<Type> number_named(const std::string& name) {
  using enum Type;
  static const std::map<std::string_view, Type> types{
      {"bool", boolean},     {"char", int8},
      {"signed char", int8}, {"unsigned char", uint8},
      {"short", int16},      {"unsigned short", uint16},
      {"int", int32},        {"unsigned int", uint32},
      {"long", int64},       {"unsigned long", uint64},
      {"Long64_t", int64},   {"ULong64_t", uint64},
      {"long long", int64},  {"unsigned long long", uint64},
      {"float", float32},    {"double", float64}};
  const auto found = types.find(TClassEdit::ResolveTypedef(name.c_str(), true));
  return found == types.end() ? std::nullopt : std::optional(found->second);
}

/// The type of a sequence's elements; empty for any other class.
std::string element_named(const std::string& class_name) {
  static const std::set<std::string_view> sequences{
      "vector", "list", "deque", "set", "multiset", "unordered_set", "ROOT::VecOps::RVec"};
  std::vector<std::string> words;
  int nested = 0;
  TClassEdit::GetSplit(class_name.c_str(), words, nested, TClassEdit::kDropStd);
  const bool is_pointer = class_name.ends_with('*');
  return words.size() > 1 && sequences.contains(words[0]) && nested == 0 && !is_pointer ? words[1]
                                                                                        : "";
}

}  // namespace

EntryItem item_of(const TLeaf& leaf) {
  using enum Type;
  static const std::map<std::string_view, std::pair<Type, Type>> signed_and_unsigned{
      {"TLeafO", {boolean, boolean}}, {"TLeafB", {int8, uint8}},     {"TLeafS", {int16, uint16}},
      {"TLeafI", {int32, uint32}},    {"TLeafL", {int64, uint64}},   {"TLeafG", {int64, uint64}},
      {"TLeafF", {float32, float32}}, {"TLeafD", {float64, float64}}};
  const std::string_view kind = leaf.ClassName();
  if (kind == "TLeafC") return {.kind = EntryItem::Kind::sized, .type = int8, .is_text = true};
  EntryItem item;
  if (const auto found = signed_and_unsigned.find(kind); found != signed_and_unsigned.end()) {
    item.type = leaf.IsUnsigned() ? found->second.second : found->second.first;
  } else if (const auto* half = dynamic_cast<const TLeafF16*>(&leaf)) {
    item = packed_item(float32, PackedLeaf<TLeafF16>::element_of(*half));
  } else if (const auto* wide = dynamic_cast<const TLeafD32*>(&leaf)) {
    item = packed_item(float64, PackedLeaf<TLeafD32>::element_of(*wide));
  }
  item.shape = shape_in(leaf.GetTitle(), leaf.GetLenStatic());
  return item;
}

EntryItem item_of(int basic_code, const TStreamerElement* member) {
  using enum Type;
  static const std::map<int, Type> types{
      {kChar_t, int8},      {kShort_t, int16}, {kInt_t, int32},      {kLong_t, int64},
      {kFloat_t, float32},  {kCounter, int32}, {kDouble_t, float64}, {kUChar_t, uint8},
      {kUShort_t, uint16},  {kUInt_t, uint32}, {kULong_t, uint64},   {kLong64_t, int64},
      {kULong64_t, uint64}, {kBool_t, boolean}};
  if (member != nullptr && (basic_code == kFloat16_t || basic_code == kDouble32_t)) {
    return packed_item(basic_code == kFloat16_t ? float32 : float64, member);
  }
  const auto found = types.find(basic_code);
  return {.type = found == types.end() ? unsupported : found->second};
}

std::vector<std::uint32_t> shape_in(const std::string& title, int values) {
  std::vector<std::uint32_t> shape;
  std::int64_t product = 1;
  for (auto at = title.find('['); at != std::string::npos; at = title.find('[', at + 1)) {
    char* end = nullptr;
    if (const auto length = std::strtol(title.c_str() + at + 1, &end, 10);
        length > 0 && *end == ']') {
      shape.push_back(static_cast<std::uint32_t>(length));
      product *= shape.back();
    }
  }
  if (product == values) return shape;
  if (values <= 1) return {};  // the title is a description
  return {static_cast<std::uint32_t>(values)};
}

std::optional<EntryItem> item_of_class(const std::string& class_name) {
  if (class_name == "string" || class_name == "TString") {
    return EntryItem{.kind = EntryItem::Kind::sized, .type = Type::int8, .is_text = true};
  }
  const std::string element = element_named(class_name);
  if (element.empty()) return std::nullopt;
  if (const auto type = number_named(element))
    return EntryItem{.kind = EntryItem::Kind::sized, .type = *type};
  auto inner = item_of_class(element);
  if (!inner || inner->kind != EntryItem::Kind::sized) return std::nullopt;
  inner->kind = EntryItem::Kind::nested;
  return inner;
}

}  // namespace hepherd
