#include "lhe_feed.h"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <limits>
#include <memory>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string_view>

namespace hepherd::pythia {
namespace {

std::string_view as_text(const Array<std::int8_t>& bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// The `#` lines and the `<scales>`. Pythia would take other tags for weights that it never named.
void write_comments(std::string_view comments, std::ostream& out) {
  for (std::string_view rest = comments; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    if (line.starts_with('#') && line.find('<') == line.npos) out << line << '\n';
  }
  const std::string_view scales =
      comments.substr(std::min(comments.find("<scales"), comments.size()));
  if (const std::size_t end = scales.find('>'); end != scales.npos) {
    out << scales.substr(0, scales[end - 1] == '/' ? end - 1 : end) << "></scales>\n";
  }
}

}  // namespace

LheFeed::LheFeed(Setup& setup)
    : weight_(setup.reads<double>("weight")),
      cross_section_(setup.reads<double>("crossSection")),
      process_id_(setup.reads<std::int32_t>("processId")),
      pdg_id_(setup.reads<std::int32_t[]>("Particle_pdgId")),
      status_(setup.reads<std::int32_t[]>("Particle_status")),
      mother1_(setup.reads<std::int32_t[]>("Particle_mother1")),
      mother2_(setup.reads<std::int32_t[]>("Particle_mother2")),
      color1_(setup.reads<std::int32_t[]>("Particle_color1")),
      color2_(setup.reads<std::int32_t[]>("Particle_color2")),
      attributes_(setup.reads<std::int8_t[]>("attributes")),
      comments_(setup.reads<std::int8_t[]>("comments")),
      listed_weights_(setup.reads<double[]>("weights")),
      scaled_weights_(setup.writes<double[]>("weights")) {
  read_runs(setup);
  for (const char* name : {"scale", "alphaQED", "alphaS"}) {
    scale_and_couplings_.push_back(setup.reads<double>(name));
  }
  for (const std::string name : {"px", "py", "pz", "e", "mass", "lifetime", "spin"}) {
    reals_.push_back(setup.reads<double[]>("Particle_" + name));
  }
  setup.rename("nParticle", "nLHEParticle");
  for (const auto& [name, type, is_array] : setup.columns()) {
    if (name.starts_with("Particle_")) setup.rename(name, "LHE" + name);
    if (name.starts_with("weight_") && type == Type::float64 && !is_array) {
      weight_columns_.insert(name);
      named_weights_.emplace_back(setup.reads<double>(name), setup.writes<double>(name));
    }
  }
}

void LheFeed::read_runs(Setup& setup) {
  bool is_first = true;
  for (const std::string& text : setup.input_texts("lhe_cross_section")) {
    const auto run = nlohmann::json::parse(text);
    const auto beam = [&](std::size_t side) {
      const nlohmann::json& given = run.at("beams").at(side);
      return Beam{given.at("pdg_id"), given.at("energy_gev")};
    };
    const int strategy = run.at("weight_strategy");
    const bool are_picobarns = strategy == 1 || strategy == -1 || strategy == 4 || strategy == -4;
    if (std::exchange(is_first, false)) {
      beams_ = {beam(0), beam(1)};
      weights_are_picobarns_ = are_picobarns;
    } else if (beams_ != std::array{beam(0), beam(1)} || weights_are_picobarns_ != are_picobarns) {
      throw std::runtime_error(
          "The LHE files differ in their beams, or in what their weights mean (IDWTUP). Shower "
          "them "
          "in separate jobs.");
    }
  }
  if (beams_[0].pdg_id == 0 || beams_[1].pdg_id == 0) {
    throw std::runtime_error("The LHE input has no beams, and only collisions can be showered.");
  }
  header_.str(setup.input_texts("lhe_header").at(0) + "<init>\n");
}

void LheFeed::set_beams(Pythia8::Settings& settings) const {
  settings.mode("Beams:idA", beams_[0].pdg_id);
  settings.mode("Beams:idB", beams_[1].pdg_id);
}

void LheFeed::attach(Pythia8::Pythia& pythia) {
  const std::string header = header_.str();
  const std::size_t tag = header.find("<LesHouchesEvents");
  const bool is_version_1 = header.find("1.0", tag) < header.find('>', tag);
  // With the strategy 3, Pythia takes every event and does not unweight.
  events_ << std::setprecision(std::numeric_limits<double>::max_digits10)
          << "<LesHouchesEvents version=\"" << (is_version_1 ? "1.0" : "3.0") << "\">\n<init>\n"
          << beams_[0].pdg_id << ' ' << beams_[1].pdg_id << ' ' << beams_[0].energy_gev << ' '
          << beams_[1].energy_gev << " 0 0 0 0 3 1\n1 0 1 1\n</init>\n";
  Pythia8::Settings& settings = pythia.settings;
  settings.mode("Beams:frameType", 5);
  // Otherwise it would ask for another event in place of a vetoed one.
  settings.flag("Check:abortIfVeto", true);
  const bool sets_scales = settings.flag("Beams:setProductionScalesFromLHEF") ||
                           settings.flag("Beams:setDipoleShowerStartingScalesFromLHEF");
  pythia.setLHAupPtr(std::make_shared<Pythia8::LHAupLHEF>(
      const_cast<Pythia8::Info*>(&pythia.info), &events_, &header_,
      settings.flag("Beams:readLHEFheaders"), sets_scales));
}

// Pythia orders the particles by following mothers, and reads out of bounds if one is not reached.
void LheFeed::check_history(const Event& event) const {
  const auto status = event[status_];
  const auto mothers = event[mother1_];
  if (status.size() < 3 || std::ranges::count(status, -1) < 2) {
    throw std::runtime_error(
        "Pythia needs two incoming particles (status -1) and an outgoing one.");
  }
  for (std::size_t index = 0; index < mothers.size(); ++index) {
    std::size_t steps = 0;
    for (std::int32_t at = mothers[index]; at != -1; at = mothers[at]) {
      if (at < 0 || at >= std::ssize(mothers) || ++steps > mothers.size()) {
        throw std::runtime_error("The mothers of particle " + std::to_string(index) +
                                 " do not lead back to an incoming one.");
      }
    }
  }
}

void LheFeed::offer(const Event& event) {
  check_history(event);
  const auto write = [&](double value) {
    if (!std::isfinite(value))
      throw std::runtime_error("The event has a number that is not finite.");
    events_ << ' ' << value;
  };
  events_.clear();
  events_.str("");
  const std::size_t particles = event[pdg_id_].size();
  const std::string_view attributes = as_text(event[attributes_]);
  events_ << (attributes.empty() ? "<event" : "<event ");
  for (const char letter : attributes) events_ << (letter == '\n' ? ' ' : letter);
  events_ << ">\n" << particles << ' ' << event[process_id_] << " 1";
  for (const auto& column : scale_and_couplings_) write(event[column]);
  for (std::size_t at = 0; at < particles; ++at) {
    events_ << '\n'
            << event[pdg_id_][at] << ' ' << event[status_][at] << ' ' << event[mother1_][at] + 1
            << ' ' << event[mother2_][at] + 1 << ' ' << event[color1_][at] << ' '
            << event[color2_][at];
    for (const auto& column : reals_) write(event[column][at]);
  }
  events_ << '\n';
  write_comments(as_text(event[comments_]), events_);
  events_ << "</event>\n";
}

Generated LheFeed::terms(const Event& event, double factor) const {
  const double given = event[weight_];
  const double kept = given * factor;
  if (weights_are_picobarns_) return {.picobarns = kept, .trials = 1, .weight = kept};
  return {.picobarns = event[cross_section_] * kept, .trials = given, .weight = kept};
}

void LheFeed::scale_weights(Event& event, double factor) const {
  for (const auto& [given, scaled] : named_weights_) event.set(scaled, event[given] * factor);
  for (const double given : event[listed_weights_]) event.append(scaled_weights_, given * factor);
}

}  // namespace hepherd::pythia
