#include "io/root/inspect.h"

#include <TBranch.h>
#include <TTree.h>
#include <fcntl.h>

#include <nlohmann/json.hpp>

#include "io/root/input_file.h"
#include "io/root/tree_schema.h"

namespace hepherd {
namespace {

using Json = nlohmann::ordered_json;

Json describe(TTree& tree, const std::string& path) {
  const Columns columns = columns_of(tree);
  Json described = Json::array();
  for (auto* branch : TRangeDynCast<TBranch>(tree.GetListOfBranches())) {
    const Column& column = columns[described.size()];
    described.push_back({{"name", column.name},
                         {"type", describe_type(column, columns)},
                         {"supported", column.type != Type::unsupported},
                         {"title", branch->GetTitle()},
                         {"bytes", branch->GetZipBytes("*")}});
  }
  return {{"name", path},
          {"entries", tree.GetEntries()},
          {"clusters", cluster_ends_of(tree).size()},
          {"columns", described}};
}

}  // namespace

Json inspect_root_file(const std::string& path) {
  const File file(path, O_RDONLY);
  const InputFile input(file, "");
  Json trees = Json::array();
  Json others = Json::array();
  for (const auto& object : input.objects()) {
    if (object.is_tree) {
      trees.push_back(describe(input.tree(object.path), object.path));
    } else {
      others.push_back({{"name", object.path}, {"class", object.class_name}});
    }
  }
  return {{"path", path},
          {"format", trees.empty() ? "root" : "ttree"},
          {"bytes", file.size()},
          {"trees", trees},
          {"objects", others}};
}

}  // namespace hepherd
