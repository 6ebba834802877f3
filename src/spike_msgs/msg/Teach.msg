# Names the class of an interval, which may lie in the past or the future.
# Times are on the sensors' clock, like the stamps of labels.

string label
builtin_interfaces/Time start  # zero: `last_s` before the end
builtin_interfaces/Time end    # exclusive; zero: the latest tick
float64 last_s
