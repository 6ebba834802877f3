# The classifier's learning signal, for an encoder that learns too.

builtin_interfaces/Time stamp  # of the first tick
uint64 encoder
uint32 neurons
float32 learning_rate
float32[] signal               # dE/dO for each neuron, tick after tick
