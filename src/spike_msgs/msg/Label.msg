# The class at one tick of a stream, or of a whole segment.

uint8 OK=0
uint8 UNKNOWN=1    # unlike anything taught, or below min_confidence
uint8 UNTRAINED=2  # nothing has been taught
uint8 STALE=3      # a sensor or the encoder has gone quiet
uint8 FOREIGN=4    # the spikes are not from the encoder that the network learned
uint8 CHANGED=5    # the sensor does not read as it did in training

std_msgs/Header header  # the time of the last tick behind this label
uint8 status
bool segment            # this is a segment's one label
float32 confidence      # the probability that `best` is right, if the input is of a known class
float32 novelty         # taught input seldom passes 1
string name             # `best` if the status is OK, else "unknown"
string best             # the likeliest class
string[] classes
float32[] scores        # a probability for each class
