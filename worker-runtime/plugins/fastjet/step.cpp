#include <fastjet/config.h>

#include <algorithm>
#include <cstdint>
#include <fastjet/ClusterSequence.hh>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "constituents.h"
#include "hepherd/processor.h"

namespace hepherd::jets {
namespace {

fastjet::JetDefinition definition(Setup& setup) {
  const std::map<std::string, fastjet::JetAlgorithm> algorithms{
      {"antikt", fastjet::antikt_algorithm},
      {"kt", fastjet::kt_algorithm},
      {"cambridge", fastjet::cambridge_algorithm}};
  const auto algorithm = algorithms.find(setup.parameter<std::string>("algorithm", "antikt"));
  if (algorithm == algorithms.end()) {
    setup.refuse_parameter("algorithm", "expected antikt, kt or cambridge.");
  }
  const auto radius = setup.parameter<double>("radius", 0.4);
  if (!(radius > 0 && radius <= fastjet::JetDefinition::max_allowable_R)) {
    setup.refuse_parameter("radius", "expected a number above 0, up to 1000.");
  }
  return {algorithm->second, radius};
}

class Step : public Processor {
 public:
  explicit Step(Setup& setup)
      : constituents_(setup),
        definition_(definition(setup)),
        min_pt_(setup.parameter<double>("min_pt", 20)) {
    if (!(min_pt_ >= 0)) setup.refuse_parameter("min_pt", "expected a number, 0 or more.");
    const auto output = setup.parameter<std::string>("output", "Jet");
    const std::string counter = "n" + output;
    for (const ColumnInfo& column : setup.columns()) {
      if (column.name == counter) {
        setup.refuse_parameter("output", "the collection " + output +
                                             " exists already. Give the new jets another name.");
      }
    }
    pt_ = setup.writes<float[]>(output + "_pt", counter);
    eta_ = setup.writes<float[]>(output + "_eta", counter);
    phi_ = setup.writes<float[]>(output + "_phi", counter);
    mass_ = setup.writes<float[]>(output + "_mass", counter);
    members_ = setup.writes<std::int32_t[]>(output + "_nConstituents", counter);
    if (setup.has_parameter("index")) {
      index_ = setup.writes<std::int32_t[]>(setup.parameter<std::string>("index"),
                                            constituents_.column());
    }
    setup.keeps_all();
#ifdef FASTJET_HAVE_THREAD_SAFETY
    setup.threading(Threading::shared);
#else
    setup.threading(Threading::never, "this FastJet was built without thread safety");
#endif
    fastjet::ClusterSequence::set_fastjet_banner_stream(nullptr);
  }

  bool process(Event& event) const override {
    try {
      cluster(event);
    } catch (const fastjet::Error& error) {  // which is no std::exception
      throw std::runtime_error("FastJet: " + error.message());
    }
    return true;
  }

 private:
  void cluster(Event& event) const {
    const fastjet::ClusterSequence sequence(constituents_.read(event), definition_);
    const auto jets = fastjet::sorted_by_pt(sequence.inclusive_jets(min_pt_));
    std::vector<std::int32_t> owners(index_ ? constituents_.size(event) : 0, -1);
    std::int32_t place = 0;
    for (const fastjet::PseudoJet& jet : jets) {
      const auto members = jet.constituents();
      event.append(pt_, jet.pt());
      event.append(eta_, jet.eta());
      event.append(phi_, jet.phi_std());
      event.append(mass_, std::max(jet.m(), 0.0));  // rounding can make a light jet's negative
      event.append(members_, members.size());
      if (index_) {
        for (const fastjet::PseudoJet& member : members) owners[member.user_index()] = place;
      }
      ++place;
    }
    if (index_) event.set(*index_, owners);
  }

  Constituents constituents_;
  fastjet::JetDefinition definition_;
  double min_pt_;
  Writes<float[]> pt_, eta_, phi_, mass_;
  Writes<std::int32_t[]> members_;
  std::optional<Writes<std::int32_t[]>> index_;
};

}  // namespace
}  // namespace hepherd::jets

HEPHERD_PROCESSOR(hepherd::jets::Step)
