#include "app/known_formats.h"

#include "io/empty/empty_source.h"
#include "io/root/histogram_file.h"
#include "io/root/rehearsal.h"
#include "io/root/sealed_tree.h"
#include "io/root/tree_sink.h"
#include "io/root/tree_source.h"

namespace hepherd {

std::unique_ptr<Source> KnownFormats::open_source(const Job& job,
                                                  const std::vector<std::string>& mentioned) const {
  return job.input.events ? open_empty_source(job.input) : open_tree_source(job, mentioned);
}

std::unique_ptr<Sink> KnownFormats::make_sink(const Stream& stream, const Columns& columns,
                                              const Survey& input) const {
  return make_tree_sink({.file_name = stream.name + ".root",
                         .input = input,
                         .side_objects = stream.side_objects,
                         .columns = columns,
                         .compression = stream.compression});
}

std::unique_ptr<SealedFile> KnownFormats::open_sealed(const Stream& /*stream*/, const Survey& input,
                                                      const std::string& path) const {
  return open_sealed_tree(path, input.tree_path);
}

OutputFile KnownFormats::write_histograms(const PartPaths& paths,
                                          const std::vector<Histogram>& histograms,
                                          std::span<const double> sums,
                                          const std::string& provenance) const {
  return write_histogram_file(paths, histograms, sums, provenance);
}

void KnownFormats::rehearse_output() const { rehearse_root_output(); }

}  // namespace hepherd
