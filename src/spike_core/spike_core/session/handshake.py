"""How a classifier and a live encoder agree. It is a service, because a bag cannot replay one."""

import secrets
from collections.abc import Callable, Collection
from typing import NamedTuple

from spike_core.base.errors import listing
from spike_core.encoders.frontend import Frontend

# A message's sequence number is its run, followed by this many bits that count the messages.
COUNT_BITS = 40


class Offer(NamedTuple):
    """From the classifier."""

    encoder: Frontend | None  # the model's, unless that has learned nothing
    required: bool  # a command has just switched to it
    preferred: bool  # an earlier command did, so it beats the encoder node's own file
    process: int  # of the encoder node that answered last, or 0


class Description(NamedTuple):
    """From the encoder."""

    process: int  # random; tells a restart, or a second copy, from the same node
    run: int
    encoder: Frontend | None  # None until a cold start has calibrated
    frame_id: str = ""
    refusal: str = ""  # why it has not taken the offer


class Custody:
    """The encoder node's side: who depends on its encoder, and whether an offer may replace it.

    `could_build` says whether a node with no model, and these settings, might have made an
    encoder. `adopt` makes the node take one, and must call `begin_run`.
    """

    def __init__(
        self,
        could_build: Callable[[Frontend], bool],
        adopt: Callable[[Frontend], None],
        frozen: bool = False,
    ) -> None:
        self._could_build, self._adopt, self._frozen = could_build, adopt, frozen
        self.encoder: Frontend | None = None
        self._process = 1 + secrets.randbits(62)
        self._sequence = _first_sequence()
        self._frame_id = ""
        self._adopted: int | None = None  # the encoder's identity before it learned anything
        self._users: dict[str, int] = {}  # classifiers, with the origins of their encoders

    def begin_run(self, encoder: Frontend | None) -> None:
        """None is an encoder of which the node knows only the identity that its spikes carry."""
        self.encoder, self._adopted = encoder, encoder.identity if encoder else None
        self._sequence = _first_sequence()

    def next_sequence(self, frame_id: str) -> int:
        if frame_id != self._frame_id:  # a new run makes the classifiers ask before they label
            self._frame_id, self._sequence = frame_id, _first_sequence()
        self._sequence += 1
        return self._sequence - 1

    def may_learn(self, alive: Collection[str]) -> bool:
        """What it learned for one classifier would disturb the others."""
        return not self._frozen and len(self._living_users(alive)) <= 1

    def description(self, refusal: str = "") -> Description:
        run = self._sequence >> COUNT_BITS
        return Description(self._process, run, self.encoder, self._frame_id, refusal)

    def answer(self, offer: Offer, caller: str, alive: Collection[str]) -> Description:
        """`alive` holds the names of all the nodes that are running."""
        self._users = {n: origin for n, origin in self._users.items() if n in alive and n != caller}
        others, offered = self._living_users(alive), offer.encoder
        if offered is None:
            return self.description()
        self._users[caller] = offered.origin
        if not self._wanted(offer, offered):
            return self.description()
        if self._frozen:
            return self.description("the encoder node is frozen")
        if others:
            return self.description(f"the encoder is in use by {listing(others)}")
        self._adopt(offered)
        return self.description()

    def _living_users(self, alive: Collection[str]) -> list[str]:
        own = self.encoder.origin if self.encoder else None
        return sorted(n for n, origin in self._users.items() if n in alive and origin == own)

    def _wanted(self, offer: Offer, offered: Frontend) -> bool:
        """Unless a command requires it, an offer counts only after one of the two has restarted."""
        own, first_meeting = self.encoder, offer.process != self._process
        if own and own.identity == offered.identity:
            retuned = (own.hardware, own.tick_rate) != (offered.hardware, offered.tick_rate)
            newer = first_meeting and offered.revision > own.revision
            return retuned and (offer.required or newer)
        resumes = offer.preferred or offered.identity == self._adopted or self._could_build(offered)
        return offer.required or (first_meeting and resumes)


def _first_sequence() -> int:
    """Of a new run. Run 0 is that of the spikes in format 1's bags."""
    return (1 + secrets.randbelow(2 ** (63 - COUNT_BITS) - 1)) << COUNT_BITS
