#include "io/root/inspect.h"

#include <nlohmann/json.hpp>

namespace hepherd {
namespace {

using Json = nlohmann::ordered_json;

/// With those of the hidden columns that only it leads to.
std::uint64_t stored_bytes_of(ColumnId id, const Table::Facts& facts, std::vector<bool>& counted) {
  if (counted[id]) return 0;
  counted[id] = true;
  std::uint64_t bytes = facts.stored_bytes[id];
  Column(facts.columns[id]).for_each_link([&](ColumnId link) {
    if (facts.columns[link].is_hidden) bytes += stored_bytes_of(link, facts, counted);
  });
  return bytes;
}

Json describe(const Table::Facts& facts, const InputFile::Object& object) {
  Json described = Json::array();
  std::vector<bool> counted(facts.columns.size());
  for (ColumnId id = 0; id < facts.columns.size(); ++id) {
    const Column& column = facts.columns[id];
    if (column.is_hidden) continue;
    described.push_back({{"name", column.name},
                         {"type", describe_type(column, facts.columns)},
                         {"supported", column.can_be_copied()},
                         {"readable", column.type != Type::unsupported},
                         {"title", column.title.value_or("")},
                         {"bytes", stored_bytes_of(id, facts, counted)}});
  }
  return {{"name", object.path},
          {"format", object.is_tree ? "ttree" : "rntuple"},
          {"entries", facts.entries},
          {"clusters", facts.cluster_ends.size()},
          {"columns", described}};
}

}  // namespace

Json inspect_root_file(const std::string& path, OpenTable open_table) {
  const InputFile input(path, "");
  Json trees = Json::array();
  Json others = Json::array();
  std::string format = "root";
  for (const auto& object : input.objects()) {
    if (object.is_tree || object.is_rntuple()) {
      trees.push_back(describe(open_table(input, object.path, 0)->facts(), object));
      if (format != "rntuple") format = trees.back().at("format");
    } else {
      others.push_back({{"name", object.path}, {"class", object.class_name}});
    }
  }
  return {{"path", input.bytes()->path()},
          {"format", format},
          {"bytes", input.bytes()->size()},
          {"trees", trees},
          {"objects", others}};
}

}  // namespace hepherd
