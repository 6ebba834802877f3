# A whole encoder, so that a model saved on another host holds the live one.

uint8[] data   # in the model file's format
bool required  # not used
