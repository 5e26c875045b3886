typedef int cs_layer_is_empty;
