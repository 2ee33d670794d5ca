#include "io/root/histogram_file.h"

#include <TH1.h>
#include <TMemFile.h>
#include <fcntl.h>
#include <libdeflate.h>

#include <array>

#include "core/file.h"
#include "io/root/memory_file.h"
#include "io/root/messages.h"
#include "io/root/side_objects.h"

namespace hepherd {
namespace {

void write_one(TDirectory& directory, const Histogram& histogram, const double* content) {
  const int bins = static_cast<int>(histogram.bins);
  const TDirectory::TContext owned_by_none(nullptr);
  TH1D written(histogram.name.c_str(), "", bins, histogram.low, histogram.high);
  if (!histogram.edges.empty()) written.SetBins(bins, histogram.edges.data());
  written.TNamed::SetTitle(histogram.title.c_str());  // TH1's own reads ; as a separator
  written.GetXaxis()->SetTitle(histogram.x_label.c_str());
  written.Sumw2();
  const double* sum = content + Histogram::moments;
  for (int bin = 0; bin < bins + 2; ++bin) {
    written.SetBinContent(bin, *sum++);
    (*written.GetSumw2())[bin] = *sum++;
  }
  std::array moments{content[Histogram::sum_w], content[Histogram::sum_w2],
                     content[Histogram::sum_wx], content[Histogram::sum_wx2]};
  written.PutStats(moments.data());
  written.SetEntries(content[Histogram::fills]);
  directory.WriteTObject(&written);
}

}  // namespace

OutputFile write_histogram_file(const PartPaths& paths, const std::vector<Histogram>& histograms,
                                std::span<const double> sums, const std::string& provenance) {
  const RootMessages messages;
  const TDirectory::TContext keep_current_directory;
  TMemFile root(paths.final_name.c_str(), "RECREATE");
  for (const Histogram& histogram : histograms) {
    write_one(root, histogram, sums.data());
    sums = sums.subspan(histogram.sums());
  }
  write_provenance(provenance, root);
  const Buffer bytes = bytes_of(root);
  messages.check("write '" + paths.final_name + "'");

  const File file(paths.data, O_WRONLY | O_CREAT | O_TRUNC);
  file.write(0, bytes.bytes());
  file.sync();
  return {paths.final_name, 0, bytes.size(), libdeflate_adler32(1, bytes.data(), bytes.size())};
}

}  // namespace hepherd
