# One occurrence of an event, or the start of an alarm. It is not repeated while it lasts.

std_msgs/Header header         # the time of the tick at which it was reported
builtin_interfaces/Time start  # when it began
string name                    # its class, or "unknown" for an alarm
float32 confidence             # the probability that it is real and has this name
string[] channels              # behind an alarm, strongest first
