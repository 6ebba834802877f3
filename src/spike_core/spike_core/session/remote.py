"""A session whose encoder is another process: spikes may be late, lost or someone else's."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from spike_core.encoders.frontend import Frontend
from spike_core.network.decision import Label
from spike_core.runtime.block import Block
from spike_core.session.handshake import Description, Offer
from spike_core.session.keeper import is_blank
from spike_core.session.link import Link
from spike_core.session.session import Session

OPEN_QUESTIONS = 8  # an answer may be seconds late, and then it still counts
_ASK_AGAIN_S = 2.0  # times the number of questions that are open
_MUTE_S = 5.0
_STILL_HEARD_S = 1.0


class Question(NamedTuple):
    offer: Offer
    switches: int  # of the session, when it was asked
    doubted: set[int]  # runs
    asked_s: float


class Remote:
    """Stands between the topics and the session. Methods give the labels that are due."""

    def __init__(self, session: Session) -> None:
        self._session, self.link = session, Link()
        self.description = Description(0, 0, None)
        self._there = False
        self._open: deque[Question] = deque(maxlen=OPEN_QUESTIONS)
        self._offered: tuple[int | None, int] | None = None  # identity and switches
        self._switches = 0  # that the encoder has heard of
        self._recorded: Frontend | None = None

    @property
    def switching(self) -> bool:
        """A command has asked for another encoder, and the live one has yet to reply."""
        return self.link.live and self._session.in_force.switches != self._switches

    @property
    def obstacle(self) -> str:
        """Why the live encoder is not the model's, if it has said."""
        model, live = self._session.in_force.model, self.description.encoder
        differs = model and live and model.frontend.identity != live.identity
        return self.description.refusal if self.link.live and differs else ""

    def receive(self, block: Block, sequence: int, now_s: float) -> list[Label]:
        followed = self.link.receive(block, sequence, now_s)
        if followed is None:
            return []
        identity = self._identity_behind(followed.encoder)
        if identity != followed.encoder:
            followed = followed._replace(encoder=identity)
        return self._session.hear(followed, now_s)

    def encoder_is_there(self, there: bool, now_s: float) -> Iterable[Label]:
        """Labels do not wait long for an encoder that is there but does not answer."""
        was_live = self.link.live
        if there != self._there:
            self._there = self.link.live = there
            self._offered = None
            self._open.clear()
        elif self._open and now_s - max(self._open[0].asked_s, self._session.heard_s) > _MUTE_S:
            self.link.live = False
        return self._release(now_s) if self.link.live != was_live else ()

    def announced(self, encoder: Frontend) -> None:
        """From the topic `encoder_state`, which only counts if there is no live encoder to ask."""
        self._offered = None
        if not self.link.live:
            self._recorded = encoder
            self._session.recorded_encoder(encoder)

    def question(self, now_s: float) -> Question | None:
        """What to ask the encoder now, if anything."""
        unanswered, link = self._open, self.link
        waiting = unanswered and now_s - unanswered[-1].asked_s < _ASK_AGAIN_S * len(unanswered)
        if not self._there or waiting:
            return None
        in_force = self._session.in_force
        model, switches = in_force.model, in_force.switches
        encoder = None if model is None or is_blank(model) else model.frontend
        offered = encoder.identity if encoder else None, switches
        if not unanswered and offered == self._offered and not link.doubted:
            return None
        required = switches != self._switches
        offer = Offer(encoder, required, in_force.state.own_encoder, self.description.process)
        self._offered = offered
        unanswered.append(Question(offer, switches, link.doubted, now_s))
        return unanswered[-1]

    def described(
        self, question: Question, description: Description, now_s: float
    ) -> Iterable[Label]:
        if not any(question is other for other in self._open):
            return []
        while self._open.popleft() is not question:
            pass  # the answers to earlier ones would be out of date
        before, session = self.description, self._session
        self.link.live = True
        still_heard = self.link.run == before.run and now_s - session.heard_s < _STILL_HEARD_S
        if description.process == before.process or not still_heard:
            self.description, self._switches = description, question.switches
            self.link.follow(description.run)
            if description.encoder:
                same_run = description.run == before.run
                session.live_encoder(description.encoder, same_run, question.switches)
        self.link.dismiss(question.doubted - {self.description.run}, now_s)
        return self._release(now_s)

    def _identity_behind(self, claimed: int) -> int:
        described = self.description.encoder
        if described and self.link.run == self.description.run:
            return described.identity  # it may have learned since, and will then be asked again
        if self.link.run == 0:  # format 1 named an encoder by its origin
            model = self._session.in_force.model
            for known in (self._recorded, model.frontend if model else None):
                if known and known.origin == claimed:
                    return known.identity
        return claimed

    def _release(self, now_s: float) -> Iterator[Label]:
        """Block by block, since a lesson may change the session's `classes` between two."""
        for block, sequence in self.link.release():
            yield from self.receive(block, sequence, now_s)
