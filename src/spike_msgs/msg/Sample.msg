# One reading of any sensor. Unlike std_msgs' arrays, it has a stamp.

std_msgs/Header header
float64[] data
