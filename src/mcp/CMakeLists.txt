sb_layer(mcp sb_tools)
