#pragma once

#include <HepMC3/GenEvent.h>
#include <HepMC3/Reader.h>

#include <istream>
#include <memory>
#include <string>

#include "io/text/event_file.h"

namespace hepherd::text {

/// One of HepMC3's readers, given an event at a time.
class HepmcLibrary {
 public:
  explicit HepmcLibrary(Dialect dialect);

  /// Of `HepmcLines`. The event lasts until the next call. Throws `BadText`.
  HepMC3::GenEvent& read(std::string& text);

 private:
  struct Memory : std::streambuf {
    void show(std::string& text) { setg(text.data(), text.data(), text.data() + text.size()); }
  };

  void make_reader();

  Dialect dialect_;
  Memory memory_;
  std::istream stream_{&memory_};
  HepMC3::GenEvent event_;
  std::unique_ptr<HepMC3::Reader> reader_;
};

}  // namespace hepherd::text
