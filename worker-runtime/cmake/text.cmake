hepherd_layer(io_text io/text io_access)
