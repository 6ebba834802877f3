# The demo: BasicMotions' test split, played fast, through a model trained on its training split.
/**/replay:
  ros__parameters:
    rate: 30.0 # 400 s of data in 13 s

/**/classifier:
  ros__parameters:
    learn: false # the replay publishes the true labels, and the score must not gain from them
    resume: false

/**/view:
  ros__parameters:
    until_done: true
