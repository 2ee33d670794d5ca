hepherd_layer(io_access io/access core)
