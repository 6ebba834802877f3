"""The encoder node's side of the handshake: it tells which encoder runs, and may take another."""

from collections.abc import Callable

from spike_core.base.errors import SpikeError
from spike_core.encoders.frontend import Frontend
from spike_core.session.handshake import Custody
from spike_msgs.msg import EncoderState
from spike_msgs.srv import Attach
from spike_node_base import conversions
from spike_node_base.graph import attach_service, beside_spikes, full_name
from spike_node_base.node import LATCHED, SpikeNode


class Handover:
    def __init__(
        self,
        node: SpikeNode,
        frozen: bool,
        could_build: Callable[[Frontend], bool],
        adopt: Callable[[Frontend], None],
    ) -> None:
        self._node, self._custody = node, Custody(could_build, adopt, frozen)
        self.next_sequence = self._custody.next_sequence
        self._refusal = ""
        node.create_service(Attach, attach_service(node), self._on_attach)
        self._state = node.create_publisher(
            EncoderState, beside_spikes(node, "encoder_state"), LATCHED
        )

    @classmethod
    def fixed(cls, node: SpikeNode, encoder: Frontend, refusal: str) -> "Handover":
        """For a node that can take no other encoder."""
        handover = cls(node, frozen=True, could_build=lambda _: False, adopt=lambda _: None)
        handover._refusal = refusal
        handover.begin_run(encoder)
        return handover

    def begin_run(self, encoder: Frontend | None) -> None:
        self._custody.begin_run(encoder)
        if encoder:
            self.announce(encoder)

    def announce(self, encoder: Frontend) -> None:
        """For recordings, and so that classifiers ask again."""
        self._custody.encoder = encoder
        self._state.publish(conversions.to_state(encoder))

    def may_learn(self) -> bool:
        return self._custody.may_learn(self._alive())

    def _on_attach(self, request: Attach.Request, _: Attach.Response) -> Attach.Response:
        try:
            offer = conversions.from_offer(request)
            description = self._custody.answer(offer, request.classifier, self._alive())
        except SpikeError as error:
            self._node.diagnostics.fault("attach", f"{request.classifier}'s encoder: {error}")
            return conversions.to_description(self._custody.description(str(error)), None)
        if description.refusal and self._refusal:
            description = description._replace(refusal=self._refusal)
        return conversions.to_description(description, offer.encoder)

    def _alive(self) -> set[str]:
        return {
            full_name(space, name) for name, space in self._node.get_node_names_and_namespaces()
        }
