# Marks a segment: both nodes reset at its start, and it gets one label at its end.

builtin_interfaces/Time start
builtin_interfaces/Time end  # exclusive; zero: until the next start, or until sent again with an end
