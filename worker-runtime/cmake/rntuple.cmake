# RNTuples are side objects too, so what reads and writes their descriptors is part of io_root.
find_library(xxhash xxhash REQUIRED)
target_link_libraries(io_root PRIVATE ROOT::ROOTNTuple "${xxhash}")
hepherd_layer(io_rntuple io/rntuple io_root)
