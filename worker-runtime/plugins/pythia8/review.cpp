#include "review.h"

#include <cstdlib>
#include <stdexcept>
#include <string>

namespace hepherd::pythia {
namespace {

void refuse_if(bool applies, const std::string& problem) {
  if (applies) throw std::runtime_error(problem);
}

bool is_nucleus(int pdg_id) { return std::abs(pdg_id) >= 1'000'000'000; }

void refuse_what_cannot_work(Pythia8::Settings& settings) {
  refuse_if(settings.flag("PhaseSpace:increaseMaximum"),
            "PhaseSpace:increaseMaximum makes an event depend on those before it. Leave it off: an "
            "event above the maximum then gets a weight above 1.");
  refuse_if(!settings.flag("ProcessLevel:all"),
            "ProcessLevel:all = off leaves every event empty. Leave it on.");
  refuse_if(is_nucleus(settings.mode("Beams:idA")) || is_nucleus(settings.mode("Beams:idB")) ||
                settings.mode("HeavyIon:mode") == 2,
            "Heavy-ion collisions are not supported: Angantyr runs further generators, whose state "
            "passes from one event to the next. Use hadron, lepton or photon beams.");
  for (const std::string kind : {"Tried", "Selected", "Accepted"}) {
    const std::string name = "Main:numberOf" + kind + "Events";
    refuse_if(settings.mode(name) > 0, name + " would count in each worker. Use `events`.");
  }
  const int reuse = settings.mode("MultipartonInteractions:reuseInit");
  refuse_if(
      reuse == 1 || reuse == 3,
      "MultipartonInteractions:reuseInit 1 and 3 write a file that changes later runs. Use 0, "
      "or 2 to read one that exists.");
}

void review_lhe_settings(Setup& setup, Pythia8::Settings& settings) {
  refuse_if(settings.flag("SecondHard:generate"),
            "SecondHard:generate cannot be used with LHE events. Leave it off.");
  for (const char* scheme : {"NL3Tree", "NL3Loop", "NL3Subt", "UMEPSTree", "UMEPSSubt",
                             "UNLOPSTree", "UNLOPSLoop", "UNLOPSSubt", "UNLOPSSubtNLO"}) {
    const std::string name = std::string("Merging:do") + scheme;
    refuse_if(settings.flag(name), name +
                                       " needs a main program that combines several runs. Use "
                                       "CKKW-L merging, or JetMatching.");
  }
  for (const std::string name : {"Beams:LHEF", "Beams:LHEFheader", "Alpgen:file"}) {
    if (is_path(settings.word(name))) setup.warn(name + " is ignored: the job's `input` decides.");
    settings.resetWord(name);
  }
  refuse_if(settings.mode("Beams:nSkipLHEFatInit") > 0 || settings.flag("Beams:newLHEFsameInit"),
            "Beams:nSkipLHEFatInit and Beams:newLHEFsameInit have no use here. Use "
            "input.first_event, and name all files in input.files.");
}

void warn_of_differences(Setup& setup, Pythia8::Settings& settings) {
  if (settings.flag("Random:setSeed")) {
    setup.warn(settings.mode("Random:seed") == 0
                   ? "Random:seed = 0 does not seed from the clock here: every run gives the same "
                     "events. Change the job's `seed` for others."
                   : "Random:seed is mixed with the job's `seed`, so the events are not those of "
                     "standalone Pythia. The job's `seed` alone is enough.");
  }
  if (settings.mode("Main:numberOfEvents") != settings.modeDefault("Main:numberOfEvents")) {
    setup.warn("Main:numberOfEvents is ignored: the job's `events` decides.");
  }
  if (!settings.wvec("Init:plugins").empty()) {
    setup.warn(
        "Init:plugins: results are the same in every run only if the plug-ins keep no state "
        "between events, and draw only from Pythia's random numbers.");
  }
}

void locate_files(Setup& setup, Pythia8::Settings& settings) {
  const auto locate = [&](const std::string& name) {
    settings.word(name, setup.use_file(settings.word(name)));
  };
  if (is_path(settings.word("SLHA:file"))) locate("SLHA:file");
  if (settings.mode("MultipartonInteractions:reuseInit") == 2) {
    locate("MultipartonInteractions:initFile");
  }
}

}  // namespace

void review(Setup& setup, Pythia8::Settings& settings, bool showers_lhe) {
  if (showers_lhe) review_lhe_settings(setup, settings);
  refuse_if(
      !showers_lhe && settings.mode("Beams:frameType") >= 4,
      "Beams:frameType 4 and 5 read Les Houches events in sequence, so each worker would "
      "repeat them. Name the LHE file in input.files, and add the step 'processor: pythia8'.");
  refuse_what_cannot_work(settings);
  warn_of_differences(setup, settings);
  locate_files(setup, settings);
}

}  // namespace hepherd::pythia
