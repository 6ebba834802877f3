# A starting point for a robot. docs/nodes.md lists every parameter.
# The wildcards make this file work in any namespace.
/**/encoder:
  ros__parameters:
    topics: [imu/data] # add "joint_states:effort", or any TOPIC:FIELD
    window_s: 2.0 # about the length of what is to be recognised; a model brings its own

/**/classifier:
  ros__parameters:
    smoothing: 0.5 # steadier and later than the default
    min_confidence: 0.5 # below this the label is unknown
    history_s: 120.0 # how late a lesson may come
