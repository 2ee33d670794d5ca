# Fails at its second bad event, and so leaves a checkpoint. Never change this job: the stored
# folders belong to it. For a new format, run it here with `--workers 0 --out checkpoint-N`, and
# keep only `.work`.
input: {events: 1000}
seed: 7
steps:
  - define: {entry: entry_, u: rng_.uniform(), v: "ROOT::RVecI(entry_ % 3, int(entry_))"}
  - name: fragile
    filter: if (entry_ == 50 || entry_ == 900) throw 1; return entry_ % 4 != 0;
  - histogram: {name: entry, value: entry, bins: [4, 0, 1000]}
streams:
  rare: {filter: entry % 100 == 1}
  parts: {max_file_size: 40kB, compression: none}
execution: {on_bad_event: skip, max_bad_events: 1}
