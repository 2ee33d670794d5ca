#include "io/ttree/tree_reader.h"

#include <TBasket.h>
#include <TBranch.h>
#include <TBuffer.h>
#include <TTree.h>

#include <algorithm>
#include <format>

#include "io/root/big_endian.h"
#include "io/root/codec.h"
#include "io/ttree/tree_schema.h"

namespace hepherd {
namespace {

constexpr std::size_t shortest_key_bytes = 48;
constexpr std::size_t longest_basket_bytes = std::size_t{1} << 30;

}  // namespace

TreeReader::TreeReader(std::shared_ptr<InputBytes> file, TTree& tree, std::uint64_t first_entry)
    : file_(std::move(file)), file_bytes_(file_->size()), first_entry_(first_entry) {
  facts_ = {static_cast<std::uint64_t>(tree.GetEntries()), tree.GetTitle(), cluster_ends_of(tree),
            columns_of(tree)};
  const auto any = [](const TList* list) { return list != nullptr && !list->IsEmpty(); };
  if (tree.GetWeight() != 1)
    facts_.warnings.emplace_back("has a tree weight, which is neither applied nor copied");
  facts_.has_friends = any(tree.GetListOfFriends());
  if (any(tree.GetUserInfo()) || any(tree.GetListOfAliases()))
    facts_.side_warnings.emplace_back("has a tree with aliases or UserInfo, which are not copied");
  for (auto* branch : TRangeDynCast<TBranch>(tree.GetListOfBranches())) {
    const bool readable = columns_[branches_.size()].type != Type::unsupported;
    branches_.push_back(readable ? index(*branch, first_entry) : Branch{});
    facts_.raw_bytes.push_back(static_cast<std::uint64_t>(branch->GetTotBytes()));
    facts_.stored_bytes.push_back(static_cast<std::uint64_t>(branch->GetZipBytes("*")));
  }
}

TreeReader::Branch TreeReader::index(TBranch& branch, std::uint64_t first_entry) {
  Branch result;
  // The basket that was open when the tree was written has entries only if it is embedded.
  for (int i = 0; i <= branch.GetWriteBasket(); ++i) {
    const Long64_t start = branch.GetBasketEntry()[i];
    if (start >= branch.GetEntries()) break;
    result.starts.push_back(first_entry + static_cast<std::uint64_t>(start));
    result.positions.push_back(static_cast<std::uint64_t>(branch.GetBasketSeek(i)));
    result.sizes.push_back(static_cast<std::uint32_t>(branch.GetBasketBytes()[i]));
    const TObjArray& baskets = *branch.GetListOfBaskets();
    const auto* basket = i < baskets.GetSize() ? static_cast<TBasket*>(baskets[i]) : nullptr;
    if (basket && basket->GetBufferRef() && basket->GetLast() >= basket->GetKeylen() &&
        basket->GetLast() <= basket->GetBufferRef()->BufferSize()) {
      Unpacked& content = result.embedded[result.starts.size() - 1];
      content.data_bytes = static_cast<std::size_t>(basket->GetLast() - basket->GetKeylen());
      content.bytes.append(std::as_bytes(
          std::span(basket->GetBufferRef()->Buffer() + basket->GetKeylen(), content.data_bytes)));
    }
  }
  if (result.starts.empty() || result.starts.front() != first_entry ||
      !std::ranges::is_sorted(result.starts)) {
    result = {.starts = {first_entry}, .positions = {0}, .sizes = {0}, .embedded = {}, .kept = {}};
  }
  result.starts.push_back(first_entry + static_cast<std::uint64_t>(branch.GetEntries()));
  return result;
}

Bytes TreeReader::read(ColumnId column, Range range, Offsets offsets) {
  const std::size_t unit_bytes = columns_[column].unit_bytes();
  const auto& starts = branches_[column].starts;
  joined_.resize(0);
  for (std::uint64_t entry = range.begin; entry < range.end;) {
    const std::size_t basket = basket_at(column, entry);
    const Range part{entry, std::min(range.end, starts[basket + 1])};
    const Unpacked& content = unpack(column, basket, range, scratch_);
    const std::uint64_t units =
        offsets.empty() ? part.size()
                        : offsets[part.end - range.begin] - offsets[part.begin - range.begin];
    const std::uint64_t first = position_in(column, basket, content, part.begin);
    const std::uint64_t last = first + units * unit_bytes;
    if (last > content.data_bytes ||
        (part.end == starts[basket + 1] && last != content.data_bytes)) {
      corrupt(column, basket, "does not have the length that its entries need");
    }
    const Bytes bytes = content.bytes.bytes().subspan(first, last - first);
    if (part == range) return bytes;
    joined_.append(bytes);
    entry = part.end;
  }
  return joined_.bytes();
}

void TreeReader::locate(ColumnId column, Range range, std::vector<ByteSpan>& spans) const {
  const Branch& branch = branches_[column];
  for (auto i = basket_at(column, range.begin); branch.starts[i] < range.end; ++i) {
    if (branch.kept.basket != i && !branch.embedded.contains(i))
      spans.push_back({branch.positions[i], branch.sizes[i]});
  }
}

std::unique_ptr<Table> open_tree(const InputFile& file, const std::string& path,
                                 std::uint64_t first_entry) {
  return std::make_unique<TreeReader>(file.bytes(), file.tree(path), first_entry);
}

std::size_t TreeReader::basket_at(ColumnId column, std::uint64_t entry) const {
  const auto& starts = branches_[column].starts;
  return static_cast<std::size_t>(std::ranges::upper_bound(starts, entry) - starts.begin()) - 1;
}

const TreeReader::Unpacked& TreeReader::unpack(ColumnId column, std::size_t basket, Range range,
                                               Unpacked& scratch) {
  Branch& branch = branches_[column];
  if (const auto found = branch.embedded.find(basket); found != branch.embedded.end()) {
    return found->second;
  }
  if (branch.kept.basket == basket) return branch.kept;

  const std::size_t size = branch.sizes[basket];
  if (size < shortest_key_bytes || size > longest_basket_bytes ||
      branch.positions[basket] > file_bytes_ || size > file_bytes_ - branch.positions[basket]) {
    corrupt(column, basket, "is missing");
  }
  record_.clear();
  const std::byte* key = record_.extend(size);
  if (!file_->try_read(branch.positions[basket], {record_.data(), size})) {
    corrupt(column, basket, "is cut off");
  }
  // A key starts with its record's size, a version, the unpacked size, a date and its own size.
  // A basket's key ends with the number of entries, the end of their bytes, and a flag.
  const std::size_t raw_bytes = load_big<std::uint32_t>(key + 6);
  const std::size_t key_bytes = load_big<std::uint16_t>(key + 14);
  if (load_big<std::uint32_t>(key) != size || key_bytes < shortest_key_bytes || key_bytes > size ||
      raw_bytes > longest_basket_bytes) {
    corrupt(column, basket, "has a damaged header");
  }
  const std::size_t entries = load_big<std::uint32_t>(key + key_bytes - 9);
  const std::size_t data_end = load_big<std::uint32_t>(key + key_bytes - 5);
  if (entries != branch.starts[basket + 1] - branch.starts[basket] || data_end < key_bytes ||
      data_end - key_bytes > raw_bytes) {
    corrupt(column, basket, "has a damaged header");
  }

  Unpacked& content = branch.starts[basket + 1] > range.end ? branch.kept : scratch;
  content.basket.reset();
  content.bytes.clear();
  const Bytes payload = record_.bytes().subspan(key_bytes);
  if (payload.size() == raw_bytes) {
    content.bytes.append(payload);
  } else if (!decompress(payload, {content.bytes.extend(raw_bytes), raw_bytes})) {
    corrupt(column, basket, "does not decompress");
  }
  content.basket = basket;
  content.data_bytes = data_end - key_bytes;
  content.key_bytes = key_bytes;
  return content;
}

std::uint64_t TreeReader::position_in(ColumnId column, std::size_t basket, const Unpacked& content,
                                      std::uint64_t entry) {
  const Range before{branches_[column].starts[basket], entry};
  const auto counter = columns_[column].counter;
  if (!counter || before.empty()) return before.size() * columns_[column].unit_bytes();
  // Stored positions follow their own count. Embedded baskets and `kGenerateOffsetMap` have none.
  if (const auto at = content.data_bytes + 4 * (1 + before.size());
      at + 4 <= content.bytes.size()) {
    const std::size_t position = load_big<std::uint32_t>(content.bytes.data() + at);
    if (position < content.key_bytes) corrupt(column, basket, "has damaged offsets");
    return position - content.key_bytes;
  }
  return sum_counts(*counter, before) * columns_[column].unit_bytes();
}

std::uint64_t TreeReader::sum_counts(ColumnId counter, Range range) {
  const auto& starts = branches_[counter].starts;
  const std::size_t width = columns_[counter].unit_bytes();
  Unpacked scratch;
  std::uint64_t total = 0;
  for (std::uint64_t entry = range.begin; entry < range.end;) {
    const std::size_t basket = basket_at(counter, entry);
    const Unpacked& content = unpack(counter, basket, range, scratch);
    if (content.data_bytes != (starts[basket + 1] - starts[basket]) * width) {
      corrupt(counter, basket, "does not have the length that its entries need");
    }
    for (; entry < std::min(range.end, starts[basket + 1]); ++entry) {
      std::uint32_t count = 0;
      for (const auto byte :
           content.bytes.bytes().subspan((entry - starts[basket]) * width, width)) {
        count = count << 8 | std::uint32_t(byte);
      }
      total += count;
    }
  }
  return total;
}

void TreeReader::corrupt(ColumnId column, std::size_t basket, const char* problem) const {
  const Range entries{branches_[column].starts[basket], branches_[column].starts[basket + 1]};
  throw UnreadableEntries(
      entries, std::format("'{}' is corrupt: the basket of '{}' for its entries {} to {} {}.",
                           file_->path(), columns_[column].name, entries.begin - first_entry_,
                           entries.end - first_entry_ - 1, problem));
}

}  // namespace hepherd
