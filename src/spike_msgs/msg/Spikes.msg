# A run of encoder ticks, and the neurons that fired on each.

builtin_interfaces/Time stamp  # of the first tick
uint64 encoder                 # its identity: spikes mean nothing to another encoder's network
uint64 sequence                # rises by one per message, so that loss shows
int64 period_ns                # between ticks
uint32 epoch                   # changes whenever the encoder resets. Its top four bits are 0 unless
                               # the sensor differs from training: range, dead, units, turned
uint32 neurons
bool segment                   # these ticks are part of a segment
bool ends                      # and the segment is over; there may then be no ticks
bool stale                     # a sensor has timed out, and its last value is held

uint16[] counts                # spikes on each tick
uint16[] indices               # the neurons that fired, tick after tick
