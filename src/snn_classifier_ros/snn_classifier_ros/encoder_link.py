"""The classifier's side of the handshake, and its watch for other publishers of spikes."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from spike_core.base.errors import SpikeError, listing
from spike_core.network.decision import Label
from spike_core.session.remote import OPEN_QUESTIONS, Question, Remote
from spike_msgs.msg import EncoderState
from spike_msgs.srv import Attach
from spike_node_base import conversions
from spike_node_base.diagnostics import OK, WARN, Health
from spike_node_base.graph import attach_service, beside_spikes, full_name, is_named
from spike_node_base.node import LATCHED, SpikeNode


class EncoderLink:
    def __init__(
        self, node: SpikeNode, remote: Remote, publish: Callable[[Iterable[Label]], None]
    ) -> None:
        self._node, self._remote, self._publish = node, remote, publish
        self._client = node.create_client(Attach, attach_service(node))
        self._calls: deque[Any] = deque()
        state = beside_spikes(node, "encoder_state")
        node.create_subscription(EncoderState, state, self._on_state, LATCHED)

    def poll(self) -> None:
        now_s = time.monotonic()
        self._publish(self._remote.encoder_is_there(self._client.service_is_ready(), now_s))
        if question := self._remote.question(now_s):
            request = conversions.to_offer(question.offer, self._node.get_fully_qualified_name())
            call = self._client.call_async(request)
            call.add_done_callback(partial(self._on_description, question))
            self._calls.append(call)
            if len(self._calls) > OPEN_QUESTIONS:
                self._client.remove_pending_request(self._calls.popleft())

    def health(self) -> Iterator[Health]:
        remote, topic = self._remote, self._node.resolve_topic_name("spikes")
        publishers = filter(is_named, self._node.get_publishers_info_by_topic(topic))
        names = sorted(full_name(one.node_namespace, one.node_name) for one in publishers)
        live = remote.link.live and remote.description.process
        level, message = OK, "following the live encoder" if live else "no live encoder"
        if len(names) > 1:
            effect = "only the live encoder is followed" if live else "their spikes are mixed"
            level, message = WARN, f"{topic} has the publishers {listing(names)}: {effect}"
        elif self._client.service_is_ready() and not remote.link.live:
            level, message = WARN, "the encoder does not answer: following whatever spikes come"
        elif remote.obstacle:
            level, message = WARN, f"it has not taken the model's encoder: {remote.obstacle}"
        yield Health("encoder", level, message, {"ignored messages": remote.link.ignored})

    def _on_state(self, message: EncoderState) -> None:
        self.poll()  # a live encoder may have come with it
        try:
            self._remote.announced(conversions.from_state(message))
        except SpikeError as error:
            self._node.diagnostics.fault("encoder_state", f"encoder_state: {error}")
        self.poll()

    def _on_description(self, question: Question, call: Any) -> None:
        try:
            description = conversions.from_description(call.result(), question.offer.encoder)
        except SpikeError as error:
            return self._node.diagnostics.fault("attach", f"the encoder's description: {error}")
        self._publish(self._remote.described(question, description, time.monotonic()))
