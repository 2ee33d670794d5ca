#pragma once

#include <Pythia8/Pythia.h>

#include <memory>

#include "engine.h"
#include "hepherd/event.h"
#include "internals.h"

namespace hepherd::pythia {

/// A Pythia whose events depend on nothing but their seeds.
class Generator {
 public:
  /// Takes one that has its settings and is not yet initialised.
  explicit Generator(std::unique_ptr<Pythia8::Pythia> pythia);

  bool initialise();
  /// Tries until an event succeeds, and throws if none does.
  Generated generate(Seed seed);
  /// One try, of the next Les Houches event. False if that is vetoed, or fails.
  bool shower(Seed seed);

  /// Whether `generate` returns terms of a cross-section.
  bool has_cross_section() const;
  std::size_t processes() const { return count_processes(*pythia_); }
  const Pythia8::Info& info() const { return pythia_->info; }
  const Pythia8::Event& record() const { return *record_; }

 private:
  void start_event(Seed seed);
  Generated terms() const;

  std::unique_ptr<Pythia8::Pythia> pythia_;
  std::shared_ptr<Engine> engine_ = std::make_shared<Engine>();
  std::unique_ptr<InitialState> initial_;
  const Pythia8::Event* record_;
  bool vetoes_often_;
  /// Added to each seed, so that samples that differ only in `Random:seed` share no event.
  Seed salt_{};
};

}  // namespace hepherd::pythia
