# The demo: BasicMotions' test split, played fast, through a model trained on its training split.
/**/replay:
  ros__parameters:
    rate: 30.0 # 400 s of data in 13 s
    wait_for: [encoder, view] # each node waits for the next, so that no label is missed

/**/encoder:
  ros__parameters:
    wait_for: [classifier]

/**/classifier:
  ros__parameters:
    learn: false # the replay publishes the true labels, and the score must not gain from them
    resume: false
    wait_for: [view]

/**/view:
  ros__parameters:
    until_done: true
