# The paper's set-up, for `spike train --config` or for the nodes.
/**/encoder:
  ros__parameters:
    encoder: reservoir # 4 neurons per channel
    topology: simple
    neurons: 0 # a population encoder also gets 4 per channel
    skip: true
    window_s: 2.0 # a stream is cut into sequences of this length

/**/classifier:
  ros__parameters:
    loss: step # the L2 error at every tick
    hidden: [100, 100]
    updates: 8 # before a sequence ends, where the gradient was largest
    early_stop: true
    learn_filters: true
    learning_rate: 0.0005 # falls to zero; the paper's is 0.0001, on raw inputs
    regularise: true # not in the paper: it stands in for picking the best epoch
