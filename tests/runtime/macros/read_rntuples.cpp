// For each quoted file and RNTuple in a list, prints a line of JSON with what ROOT reads: each
// field's declaration, and a digest of its value in each entry.

#pragma cling optimize(0)  // starts seconds sooner

#include <TClassTable.h>
#include <TError.h>
#include <TFile.h>
#include <TNamed.h>

#include <ROOT/RField.hxx>
#include <ROOT/RNTuple.hxx>
#include <ROOT/RNTupleReader.hxx>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <list>
#include <optional>

namespace {

using Field = ROOT::RFieldBase;

std::string declaration(const ROOT::RNTupleDescriptor& all, const ROOT::RFieldDescriptor& field) {
  std::string text = field.GetFieldName() + ": " + field.GetTypeName();
  if (!field.GetTypeAlias().empty()) text += " as " + field.GetTypeAlias();
  if (field.IsProjectedField()) {
    text += " from " + all.GetQualifiedFieldName(field.GetProjectionSourceId());
  }
  if (!field.GetFieldDescription().empty()) text += " '" + field.GetFieldDescription() + "'";
  for (const auto& inner : all.GetFieldIterable(field))
    text += " {" + declaration(all, inner) + "}";
  return text;
}

std::size_t digest(std::string_view bytes) { return std::hash<std::string_view>()(bytes); }

std::size_t digest(const Field::RValue& value) {
  auto& field = const_cast<Field&>(value.GetField());
  auto* at = static_cast<char*>(value.GetPtr<void>().get());
  const auto kind = field.GetStructure();
  if (kind == ROOT::ENTupleStructure::kStreamer) {
    return digest(reinterpret_cast<TNamed*>(at)->GetName());
  }
  if (field.GetTypeName() == "std::string") return digest(*reinterpret_cast<std::string*>(at));
  if (kind == ROOT::ENTupleStructure::kVariant) {
    const auto all = field.GetMutableSubfields();
    std::size_t largest = 0;
    for (const Field* each : all) largest = std::max(largest, each->GetValueSize());
    const auto tag = static_cast<unsigned char>(at[largest]);
    return tag < all.size() ? tag + digest(all[tag]->BindValue(value.GetPtr<void>())) : 0;
  }
  if (kind != ROOT::ENTupleStructure::kRecord && field.begin() == field.end()) {
    return digest({at, field.GetValueSize()});
  }
  std::size_t sum = 1;
  for (const auto& part : field.SplitValue(value)) sum = sum * 1000003 + digest(part);
  return sum;
}

// Reads a field as its own type. One that needs a missing dictionary is read member by member.
class Reading {
 public:
  Reading(ROOT::RNTupleReader& reader, const ROOT::RFieldDescriptor& field)
      : repetitions_(std::max<std::uint64_t>(field.GetNRepetitions(), 1)) {
    const auto& all = reader.GetDescriptor();
    if (is_known(all, field)) {
      whole_.emplace(reader.GetView<void>(field.GetId()));
      return;
    }
    if (field.GetLinkIds().empty() && !field.GetLogicalColumnIds().empty()) {
      auto& whole = whole_.emplace(reader.GetView(field.GetId(), nullptr, field.GetTypeName()));
      whole.Bind(const_cast<Field&>(whole.GetField()).CreateValue().GetPtr<void>());
      return;
    }
    if (field.GetStructure() == ROOT::ENTupleStructure::kCollection) {
      items_.emplace(reader.GetCollectionView(field.GetId()));
    }
    for (const auto& each : all.GetFieldIterable(field)) inner_.emplace_back(reader, each);
  }

  std::size_t digest_at(ROOT::RNTupleLocalIndex index) {
    if (whole_) {
      (*whole_)(index);
      return digest(whole_->GetValue());
    }
    std::size_t sum = 1;
    const auto add = [&](ROOT::RNTupleLocalIndex item) {
      for (Reading& each : inner_) sum = sum * 1000003 + each.digest_at(item);
    };
    if (items_) {
      for (const auto item : items_->GetCollectionRange(index)) add(item);
    } else {
      for (std::uint64_t i = 0; i < repetitions_; ++i) add(index * repetitions_ + i);
    }
    return sum;
  }

 private:
  static bool is_known(const ROOT::RNTupleDescriptor& all, const ROOT::RFieldDescriptor& field) {
    for (const auto& each : all.GetFieldIterable(field)) {
      if (!is_known(all, each)) return false;
    }
    const std::string& alias = field.GetTypeAlias();
    if (!alias.empty() && alias.find("Double32_t") == std::string::npos) return false;
    return !field.GetTypeChecksum() || TClassTable::GetDict(field.GetTypeName().c_str());
  }

  std::uint64_t repetitions_;
  std::optional<ROOT::RNTupleView<void>> whole_;
  std::optional<ROOT::RNTupleCollectionView> items_;
  std::list<Reading> inner_;
};

void print(const std::string& path, const std::string& name) {
  gErrorIgnoreLevel = kError;  // it warns of each class that has no dictionary
  TFile file(path.c_str());
  gErrorIgnoreLevel = kUnset;
  const std::unique_ptr<ROOT::RNTuple> anchor(file.Get<ROOT::RNTuple>(name.c_str()));
  const auto reader = ROOT::RNTupleReader::Open(*anchor);
  const auto& all = reader->GetDescriptor();
  std::list<Reading> readings;
  for (const auto& field : all.GetTopLevelFields()) readings.emplace_back(*reader, field);
  std::vector<std::string> digests(readings.size());
  for (ROOT::DescriptorId_t cluster = 0; cluster < all.GetNClusters(); ++cluster) {
    for (std::uint64_t i = 0; i < all.GetClusterDescriptor(cluster).GetNEntries(); ++i) {
      auto text = digests.begin();
      for (Reading& each : readings) {
        if (!text->empty()) *text += ',';
        *text++ += std::to_string(each.digest_at({cluster, i}));
      }
    }
  }
  std::cout << "{";
  std::size_t number = 0;
  for (const auto& field : all.GetTopLevelFields()) {
    std::cout << (number == 0 ? "" : ",") << std::quoted(field.GetFieldName()) << ":["
              << std::quoted(declaration(all, field)) << ",[" << digests[number] << "]]";
    ++number;
  }
  std::cout << "}\n";
}

}  // namespace

void read_rntuples(const std::string& list_path) {
  std::ifstream list(list_path);
  for (std::string path, name; list >> std::quoted(path) >> std::quoted(name);) print(path, name);
}
