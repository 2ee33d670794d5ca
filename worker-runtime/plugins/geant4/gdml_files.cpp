#include "gdml_files.h"

#include <algorithm>
#include <filesystem>
#include <functional>
#include <memory>
#include <regex>
#include <set>
#include <stdexcept>
#include <utility>
#include <vector>
#include <xercesc/framework/LocalFileInputSource.hpp>
#include <xercesc/parsers/SAXParser.hpp>
#include <xercesc/sax/AttributeList.hpp>
#include <xercesc/sax/HandlerBase.hpp>
#include <xercesc/sax/Locator.hpp>
#include <xercesc/util/PlatformUtils.hpp>
#include <xercesc/util/TransService.hpp>
#include <xercesc/util/XMLEntityResolver.hpp>

namespace hepherd::geant4 {
namespace {

namespace fs = std::filesystem;

std::string utf8(const XMLCh* text) {
  if (text == nullptr) return "";
  return reinterpret_cast<const char*>(xercesc::TranscodeToStr(text, "UTF-8").str());
}

std::unique_ptr<xercesc::InputSource> open_xml(const std::string& path) {
  const xercesc::TranscodeFromStr name(reinterpret_cast<const XMLByte*>(path.data()), path.size(),
                                       "UTF-8");
  return std::make_unique<xercesc::LocalFileInputSource>(name.str());
}

/// Goes through one file with its entities, and through the modules that it places.
class Scan : public xercesc::HandlerBase, public xercesc::XMLEntityResolver {
 public:
  /// Gets each element's name and attribute values.
  using Visit = std::function<void(const std::string& word, const Scan& scan)>;

  /// `files` leads from the main file through modules to the one to read.
  static void run(Setup& setup, std::vector<std::string> files, const Visit& visit) {
    xercesc::XMLPlatformUtils::Initialize();
    Scan scan(setup, std::move(files), visit);
    xercesc::SAXParser parser;
    parser.setDoNamespaces(true);
    parser.setDocumentHandler(&scan);
    parser.setErrorHandler(&scan);
    parser.setXMLEntityResolver(&scan);
    parser.parse(*open_xml(scan.files_.back()));
  }

  std::string place() const {
    return utf8(locator_->getSystemId()) + ":" + std::to_string(locator_->getLineNumber());
  }

 private:
  Scan(Setup& setup, std::vector<std::string> files, const Visit& visit)
      : setup_(setup), files_(std::move(files)), visit_(visit) {}

  void setDocumentLocator(const xercesc::Locator* locator) override { locator_ = locator; }

  void startElement(const XMLCh* name, xercesc::AttributeList& attributes) override {
    // Geant4 refuses unknown elements in most places, but skips them in a volume.
    static const std::set<std::string> in_volume{"auxiliary",   "divisionvol", "loop",
                                                 "materialref", "paramvol",    "physvol",
                                                 "replicavol",  "solidref"};
    const std::string tag = utf8(name);
    if (open_.empty() && !tag.starts_with("gdml")) {
      refuse("this is no GDML: it starts with <" + tag + ">, not <gdml>.");
    }
    if (!open_.empty() && open_.back() == "volume" && !in_volume.contains(tag)) {
      refuse("a <volume> cannot hold a <" + tag + ">.");
    }
    if (visit_) {
      visit_(tag, *this);
      for (XMLSize_t index = 0; index < attributes.getLength(); ++index) {
        visit_(utf8(attributes.getValue(index)), *this);
      }
    }
    if (tag == "file" && open_.back() == "physvol") scan_module(utf8(attributes.getValue("name")));
    open_.push_back(tag);
  }

  void endElement(const XMLCh* /*name*/) override { open_.pop_back(); }

  void scan_module(const std::string& name) {
    std::vector<std::string> files = files_;
    files.push_back(include(name, files_.front()));
    const auto is_module = [&](const std::string& file) {
      return fs::equivalent(file, files.back());
    };
    if (std::ranges::any_of(files_, is_module)) refuse(name + " includes itself.");
    run(setup_, std::move(files), visit_);
  }

  using xercesc::HandlerBase::resolveEntity;
  xercesc::InputSource* resolveEntity(xercesc::XMLResourceIdentifier* entity) override {
    const std::string base = utf8(entity->getBaseURI());
    return open_xml(include(utf8(entity->getSystemId()), base.empty() ? files_.back() : base))
        .release();
  }

  std::string include(const std::string& name, const fs::path& beside) {
    if (name.find(":/") != std::string::npos) {
      refuse("it includes the URL " + name + ". Copy that file here, and give its path.");
    }
    const fs::path path = beside.parent_path() / name;
    if (!fs::is_regular_file(path)) refuse("it includes " + path.string() + ", which is no file.");
    setup_.use_file(path, "geometry");
    return path;
  }

  void error(const xercesc::SAXParseException& problem) override { fatalError(problem); }
  void fatalError(const xercesc::SAXParseException& problem) override {
    const std::string file = utf8(problem.getSystemId());
    setup_.refuse_parameter("geometry", (file.empty() ? files_.back() : file) + ":" +
                                            std::to_string(problem.getLineNumber()) + ": " +
                                            utf8(problem.getMessage()));
  }

  void refuse(const std::string& problem) const {
    setup_.refuse_parameter("geometry", place() + ": " + problem);
  }

  Setup& setup_;
  std::vector<std::string> files_;
  const Visit& visit_;
  const xercesc::Locator* locator_ = nullptr;
  std::vector<std::string> open_;
};

}  // namespace

void check_gdml_files(Setup& setup, const std::string& path) { Scan::run(setup, {path}, {}); }

std::optional<std::string> locate_in_gdml(Setup& setup, const std::string& path,
                                          const std::string& message) {
  // Geant4 puts the culprit in quotes, or last in a line, after a colon.
  const std::regex culprit(R"('([^'\n]+)'|: +([^:\n]+?)[ !.]*(\n|$))");
  std::smatch found;
  if (!std::regex_search(message, found, culprit)) return std::nullopt;
  const std::string wanted = found[found[1].matched ? 1 : 2];

  std::optional<std::string> place;
  Scan::run(setup, {path}, [&](const std::string& word, const Scan& scan) {
    if (!place && word == wanted) place = scan.place();
  });
  return place;
}

}  // namespace hepherd::geant4
