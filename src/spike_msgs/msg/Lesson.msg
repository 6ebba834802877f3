# The answer to a lesson.

uint8 LEARNED=0
uint8 REFUSED=1
uint8 UNDONE=2   # a second answer, if `undo` takes the lesson back

uint8 status
string label
builtin_interfaces/Time start  # of what was learned, or else of what was asked
builtin_interfaces/Time end
string message                 # what it did, or why it was refused
float64 seconds                # of data that was learned
uint32 state                   # of the history that it led to
bool saved                     # it is on disk, and survives a crash

# For each other class, the share of its remembered examples that get their own label.
string[] classes
float32[] before
float32[] after
