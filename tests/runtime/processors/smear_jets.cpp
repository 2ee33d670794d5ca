// Uses every kind of result: a replaced array, new columns, random numbers, a histogram and a cut.

#include <hepherd/processor.h>

class SmearJets : public hepherd::Processor {
 public:
  explicit SmearJets(hepherd::Setup& setup)
      : pt_(setup.reads<float[]>("Jet_pt")),
        smeared_(setup.writes<float[]>("Jet_pt")),
        hard_(setup.writes<float[]>("Hard_pt", "nHard")),
        entry_(setup.writes<std::uint64_t>("entry")),
        spectrum_(setup.fills("spectrum", 40, 0, 200)),
        random_(setup.draws()) {
    if (setup.parameter<bool>("shared", false)) setup.threading(hepherd::Threading::shared);
  }

  bool process(hepherd::Event& event) const override {
    bool keep = false;
    for (const float pt : event[pt_]) {
      const auto smeared = static_cast<float>(pt * event[random_].normal(1, 0.1));
      event.append(smeared_, smeared);
      if (smeared > 30) {
        event.append(hard_, smeared);
        event.fill(spectrum_, smeared, 0.5);
        keep = true;
      }
    }
    event.set(entry_, event.entry());
    return keep;
  }

 private:
  hepherd::Reads<float[]> pt_;
  hepherd::Writes<float[]> smeared_, hard_;
  hepherd::Writes<std::uint64_t> entry_;
  hepherd::Fills spectrum_;
  hepherd::Draws random_;
};

HEPHERD_PROCESSOR(SmearJets)
