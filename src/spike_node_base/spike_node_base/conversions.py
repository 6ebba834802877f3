"""The core's values to and from the messages that pass seldom."""

from array import array

import numpy as np
from builtin_interfaces.msg import Time
from std_msgs.msg import Header

from spike_core.base.errors import SpikeError
from spike_core.encoders.frontend import Frontend
from spike_core.formats.model_file import frontend_from_bytes, frontend_to_bytes
from spike_core.learning.learner import Feedback
from spike_core.network.answers import Event
from spike_core.network.decision import Label, Status
from spike_core.recordings.messages import nanoseconds
from spike_core.session.handshake import Description, Offer
from spike_core.session.outputs import Answer
from spike_msgs import msg, srv
from spike_node_base.wire import time_fields


def to_time(stamp_ns: int) -> Time:
    seconds, nanos = time_fields(stamp_ns)
    return Time(sec=seconds, nanosec=nanos)


def to_state(frontend: Frontend) -> msg.EncoderState:
    return msg.EncoderState(data=_packed(frontend))


def from_state(message: msg.EncoderState) -> Frontend:
    return frontend_from_bytes(bytes(message.data))


def to_offer(offer: Offer, classifier: str) -> srv.Attach.Request:
    fields = offer._asdict() | {"encoder": _packed(offer.encoder)}
    return srv.Attach.Request(classifier=classifier, **fields)


def from_offer(request: srv.Attach.Request) -> Offer:
    return Offer(_unpacked(request.encoder), request.required, request.preferred, request.process)


def to_description(description: Description, offered: Frontend | None) -> srv.Attach.Response:
    """Small if it can be: Fast DDS may hold large replies up for as long as a dead peer lingers."""
    own = description.encoder
    as_offered = bool(own and offered and _fingerprint(own) == _fingerprint(offered))
    fields = description._asdict() | {"encoder": _packed(None if as_offered else own)}
    return srv.Attach.Response(as_offered=as_offered, **fields)


def from_description(response: srv.Attach.Response, offered: Frontend | None) -> Description:
    encoder = offered if response.as_offered else _unpacked(response.encoder)
    return Description(response.process, response.run, encoder, response.frame_id, response.refusal)


def to_lesson(answer: Answer) -> msg.Lesson:
    return msg.Lesson(
        status=int(answer.verdict),
        label=answer.interval.label,
        start=to_time(answer.interval.start_ns),
        end=to_time(answer.interval.end_ns),
        message=answer.message,
        seconds=answer.seconds,
        state=answer.state,
        saved=answer.saved,
        classes=list(answer.effects),
        before=[float(effect.before) for effect in answer.effects.values()],
        after=[float(effect.after) for effect in answer.effects.values()],
    )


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


def to_event(event: Event, frame_id: str) -> msg.Event:
    return msg.Event(
        header=Header(stamp=to_time(event.stamp_ns), frame_id=frame_id),
        start=to_time(event.start_ns),
        name=event.name,
        confidence=float(event.confidence),
        channels=list(event.channels),
    )


def from_event(message: msg.Event) -> Event:
    start_ns, stamp_ns = nanoseconds(message.start), nanoseconds(message.header.stamp)
    return Event(message.name, message.confidence, start_ns, stamp_ns, tuple(message.channels))


def _fingerprint(encoder: Frontend) -> object:
    return encoder.identity, encoder.revision, encoder.hardware, encoder.tick_rate


def _packed(encoder: Frontend | None) -> "array[int]":
    return array("B", frontend_to_bytes(encoder) if encoder else b"")


def _unpacked(data: "array[int]") -> Frontend | None:
    return frontend_from_bytes(bytes(data)) if data else None
