// Writes RNTuples of any schema with ROOT's own writer, and fills them with seeded random values.
// The plan's format is in ../rntuples.py.

#pragma cling optimize(0)  // starts seconds sooner

#include <TClass.h>
#include <TFile.h>
#include <TNamed.h>
#include <TRandom3.h>

#include <ROOT/RField.hxx>
#include <ROOT/RNTupleModel.hxx>
#include <ROOT/RNTupleWriter.hxx>
#include <fstream>
#include <iomanip>
#include <map>
#include <set>

namespace {

using Field = ROOT::RFieldBase;
using Stored = ROOT::ENTupleColumnType;

std::string next_text(std::istream& plan) {
  std::string text;
  plan >> std::quoted(text);
  return text;
}

long next_number(std::istream& plan) { return std::stol(next_text(plan)); }

template <class Real>
void store_real(Field& field, const std::string& storage) {
  auto* real = dynamic_cast<ROOT::RField<Real>*>(&field);
  if (real && storage == "half") real->SetHalfPrecision();
  if (real && storage == "truncated") real->SetTruncated(19);
  if (real && storage == "quantised") real->SetQuantized(-100, 100, 13);
}

void store_as(Field& field, const std::string& storage) {
  store_real<float>(field, storage);
  store_real<double>(field, storage);
  if (field.GetStructure() == ROOT::ENTupleStructure::kCollection) {
    if (storage == "index32") field.SetColumnRepresentatives({{Stored::kSplitIndex32}});
    if (storage == "alternating") {
      field.SetColumnRepresentatives({{Stored::kIndex32}, {Stored::kSplitIndex64}});
    }
  } else if (field.GetTypeName() == "float" && storage == "alternating") {
    field.SetColumnRepresentatives({{Stored::kReal16}, {Stored::kSplitReal32}});
  }
  for (Field* inner : field.GetMutableSubfields()) store_as(*inner, storage);
}

std::unique_ptr<Field> next_field(std::istream& plan) {
  const auto name = next_text(plan), type = next_text(plan), storage = next_text(plan);
  std::vector<std::unique_ptr<Field>> inner(next_number(plan));
  for (auto& each : inner) each = next_field(plan);
  std::unique_ptr<Field> field;
  if (type == "record") {
    field = std::make_unique<ROOT::RRecordField>(name, std::move(inner));
  } else if (type == "collection") {
    field = ROOT::RVectorField::CreateUntyped(name, std::move(inner[0]));
  } else if (type == "streamed") {
    field = std::make_unique<ROOT::RStreamerField>(name, "TNamed");
  } else {
    field = Field::Create(name, type).Unwrap();
  }
  store_as(*field, storage);
  field->SetDescription("About " + name);
  return field;
}

// Lays values out as ROOT's fields expect them, so that no type has to be compiled. None is ever
// destroyed.
class Filler {
 public:
  explicit Filler(long seed) : dice_(seed) {}

  char* make(Field& field, std::size_t count = 1) {
    auto* values = static_cast<char*>(calloc(count + 1, field.GetValueSize()));
    for (std::size_t i = 0; i < count; ++i) fill(field, values + i * field.GetValueSize());
    return values;
  }

 private:
  std::size_t length() {
    return dice_.Integer(50) == 0 && depth_ < 3 ? dice_.Integer(70) : dice_.Integer(4);
  }
  std::string text() { return std::string(length(), 'a' + dice_.Integer(26)); }

  void fill(Field& field, char* at) {
    ++depth_;
    const auto inner = field.GetMutableSubfields();
    if (inner.empty()) {
      fill_leaf(field, at);
    } else if (!fill_container(field, *inner[0], at)) {
      if (dynamic_cast<ROOT::RClassField*>(&field)) {
        TClass::GetClass(field.GetTypeName().c_str())->New(at);
      }
      for (auto& part : field.SplitValue(field.BindValue({std::shared_ptr<void>(), at}))) {
        fill(const_cast<Field&>(part.GetField()), static_cast<char*>(part.GetPtr<void>().get()));
      }
    }
    --depth_;
  }

  void fill_leaf(Field& field, char* at) {
    const std::string& type = field.GetTypeName();
    if (type == "bool") {
      *at = dice_.Integer(2);
    } else if (type == "float") {
      new (at) float(dice_.Uniform(-100, 100));
    } else if (type == "double") {
      new (at) double(dice_.Uniform(-100, 100));
    } else if (type == "std::string") {
      new (at) std::string(text());
    } else if (type == "TNamed") {
      new (at) TNamed(text(), "title");
    } else {
      for (std::size_t i = 0; i < field.GetValueSize(); ++i) at[i] = dice_.Integer(256);
    }
  }

  bool fill_container(Field& field, Field& item, char* at) {
    const std::string& type = field.GetTypeName();
    if (type == "std::vector<bool>") {
      auto& bits = *new (at) std::vector<bool>(length());
      for (auto bit : bits) bit = dice_.Integer(2);
    } else if (type == "std::set<std::int32_t>") {
      auto& set = *new (at) std::set<int>;
      for (auto left = length(); left > 0; --left) set.insert(dice_.Integer(1000));
    } else if (type == "std::map<std::string,float>") {
      auto& map = *new (at) std::map<std::string, float>;
      for (auto left = length(); left > 0; --left) map[text()] = dice_.Uniform();
    } else if (dynamic_cast<ROOT::RVectorField*>(&field)) {
      const auto count = length();
      auto* bounds = reinterpret_cast<char**>(at);
      bounds[0] = make(item, count);
      bounds[1] = bounds[2] = bounds[0] + count * item.GetValueSize();
    } else if (dynamic_cast<ROOT::RRVecField*>(&field)) {
      const auto count = length();
      new (at) char*(make(item, count));
      new (at + sizeof(char*)) std::int32_t(count);
    } else if (dynamic_cast<ROOT::ROptionalField*>(&field)) {
      if ((at[item.GetValueSize()] = dice_.Integer(2))) fill(item, at);
    } else if (dynamic_cast<ROOT::RVariantField*>(&field)) {
      const auto all = field.GetMutableSubfields();
      std::size_t largest = 0;
      for (Field* each : all) largest = std::max(largest, each->GetValueSize());
      fill(*all[at[largest] = dice_.Integer(all.size())], at);
    } else {
      return false;
    }
    return true;
  }

  TRandom3 dice_;
  int depth_ = 0;
};

// Reads what follows "field" or "projection". `model` may be an updater.
template <class Model>
void add(const std::string& what, std::istream& plan, Model& model) {
  auto field = next_field(plan);
  if (what == "field") return model.AddField(std::move(field));
  const auto name = field->GetFieldName(), outer = next_text(plan), inner = next_text(plan);
  const auto source_of = [&](const std::string& each) { return each == name ? outer : inner; };
  model.AddProjectedField(std::move(field), source_of).ThrowOnError();
}

void fill(ROOT::RNTupleWriter& writer, long entries, std::int64_t& id, Filler& filler) {
  const auto entry = writer.GetModel().CreateBareEntry();
  for (; entries > 0; --entries, ++id) {
    for (const auto& value : *entry) {
      auto& field = const_cast<Field&>(value.GetField());
      const auto name = field.GetFieldName();
      entry->BindRawPtr<void>(name, name == "id" ? static_cast<void*>(&id) : filler.make(field));
    }
    writer.Fill(*entry);
  }
}

void change_representations(const ROOT::RNTupleWriter& writer, int index) {
  for (const Field& field : writer.GetModel().GetConstFieldZero()) {
    if (field.GetColumnRepresentatives().size() < 2) continue;
    ROOT::Internal::RFieldRepresentationModifier::SetPrimaryColumnRepresentation(
        const_cast<Field&>(field), index);
  }
}

void write_one(std::istream& plan) {
  TFile file(next_text(plan).c_str(), "UPDATE");
  const auto folder = next_text(plan), name = next_text(plan);
  std::int64_t id = next_number(plan);
  Filler filler(next_number(plan) + 1);
  ROOT::RNTupleWriteOptions options;
  options.SetCompression(next_number(plan));
  options.SetInitialUnzippedPageSize(16);
  options.SetMaxUnzippedPageSize(next_number(plan));
  options.SetEnablePageChecksums(next_number(plan));

  auto model = ROOT::RNTupleModel::CreateBare();
  model->SetDescription("About " + name);
  std::string what;
  while ((what = next_text(plan)) != "start") add(what, plan, *model);
  TDirectory& directory = folder.empty() ? file : *file.mkdir(folder.c_str(), "", true);
  const auto writer = ROOT::RNTupleWriter::Append(std::move(model), name, directory, options);
  for (int clusters = 0; (what = next_text(plan)) != "end";) {
    if (what == "fill") {
      fill(*writer, next_number(plan), id, filler);
    } else if (what == "cluster") {
      writer->CommitCluster(++clusters % 3 == 0);
      change_representations(*writer, clusters % 2);
    } else {
      const auto updater = writer->CreateModelUpdater();
      updater->BeginUpdate();
      add(what, plan, *updater);
    }
  }
}

}  // namespace

void write_rntuples(const std::string& plan_path) {
  std::ifstream plan(plan_path);
  while (next_text(plan) == "rntuple") write_one(plan);
}
