# A library of its own, so that the server has it without the client.
sb_layer(program sb_base)
