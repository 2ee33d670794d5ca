#include "app/known_formats.h"

#include "io/empty/empty_source.h"
#include "io/root/histogram_file.h"
#include "io/root/tree_sink.h"
#include "io/root/tree_source.h"

namespace hepherd {

std::unique_ptr<Source> KnownFormats::open_source(const Input& input) const {
  return input.events ? open_empty_source(*input.events) : open_tree_source(input);
}

std::unique_ptr<Sink> KnownFormats::make_sink(const Stream& stream, const Columns& columns,
                                              const Source& source) const {
  return make_tree_sink({.file_name = stream.name + ".root",
                         .tree_path = source.tree_path(),
                         .tree_title = source.tree_title(),
                         .columns = columns,
                         .compression = stream.compression});
}

OutputFile KnownFormats::write_histograms(const PartPaths& paths,
                                          const std::vector<Histogram>& histograms,
                                          std::span<const double> sums) const {
  return write_histogram_file(paths, histograms, sums);
}

}  // namespace hepherd
