sb_layer(json sb_base)
