"""The core's values to and from the messages that pass seldom."""

from array import array

import numpy as np
from builtin_interfaces.msg import Time

from spike_core.base.errors import SpikeError
from spike_core.encoders.frontend import Frontend
from spike_core.formats.model_file import frontend_from_bytes, frontend_to_bytes
from spike_core.learning.learner import Feedback
from spike_core.network.decision import Label, Status
from spike_core.recordings.messages import nanoseconds
from spike_core.recordings.recording import SECOND
from spike_msgs import msg


def to_time(stamp_ns: int) -> Time:
    seconds, nanos = divmod(stamp_ns, SECOND)
    return Time(sec=seconds, nanosec=nanos)


def to_state(frontend: Frontend, required: bool = False) -> msg.EncoderState:
    return msg.EncoderState(data=array("B", frontend_to_bytes(frontend)), required=required)


def from_state(message: msg.EncoderState) -> Frontend:
    return frontend_from_bytes(bytes(message.data))


def to_feedback(feedback: Feedback) -> msg.Feedback:
    return msg.Feedback(
        stamp=to_time(feedback.stamp_ns),
        encoder=feedback.encoder,
        neurons=feedback.signal.shape[1],
        learning_rate=feedback.learning_rate,
        signal=array("f", feedback.signal.tobytes()),
    )


def from_feedback(message: msg.Feedback) -> Feedback:
    if not message.neurons or len(message.signal) % message.neurons:
        raise SpikeError(f"{len(message.signal)} numbers do not fit {message.neurons} neurons")
    signal = np.array(message.signal, np.float32).reshape(-1, message.neurons)
    return Feedback(message.encoder, nanoseconds(message.stamp), message.learning_rate, signal)


def from_label(message: msg.Label) -> Label:
    return Label(
        message.name,
        Status(message.status),
        message.best,
        message.confidence,
        message.novelty,
        list(message.scores),
        nanoseconds(message.header.stamp),
        message.segment,
    )
