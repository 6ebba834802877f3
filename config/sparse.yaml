# About 4% of the encoder's neurons fire per tick. For `spike train --config`, or a cold start.
/**/encoder:
  ros__parameters:
    density: 0.04
