sb_layer(sql sb_base)
