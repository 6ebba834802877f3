"""The running encoder and classifier, as the nodes and the Python API use them."""
