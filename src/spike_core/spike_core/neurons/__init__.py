"""The LIF neuron and its SOLSA traces, shared by encoders and networks."""
