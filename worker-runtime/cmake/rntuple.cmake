hepherd_layer(io_rntuple io/rntuple io_root ROOT::ROOTNTuple)
