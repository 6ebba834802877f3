"""Whether the spikes that are heard come from the encoder of the model in force."""

from collections import deque

from spike_core.encoders.frontend import Frontend
from spike_core.learning.model import Model
from spike_core.runtime.block import Block
from spike_core.runtime.classifier import Classifier
from spike_core.session.desk import Desk
from spike_core.session.recent import RecentSpikes

_REVISIONS = 64


class Pairing:
    """An encoder that learns changes its identity, and the model follows a moment later.

    So the encoder that is heard goes by all the identities that it has had in its run.
    """

    def __init__(self, classifier: Classifier, desk: Desk, history_s: float) -> None:
        self._classifier, self._desk, self._history_s = classifier, desk, history_s
        self.described: Frontend | None = None
        self._identities: deque[int] = deque(maxlen=_REVISIONS)  # of the described encoder
        self._heard: tuple[int, int, int] | None = None  # identity, period and neurons

    @property
    def encoder(self) -> Frontend | None:
        """The one behind the latest spikes, if it has described itself."""
        heard_other = self._heard and self._heard[0] not in self._identities
        return None if heard_other else self.described

    def fits(self, model: Model) -> bool:
        recent, own = self._desk.recent, model.frontend
        return bool(recent and own.identity in recent.encoders and own.neurons == recent.neurons)

    def describe(self, encoder: Frontend, same_run: bool) -> tuple[int, ...]:
        """Gives the encoder's identities."""
        if not same_run:
            self._identities = deque(maxlen=_REVISIONS)
        if encoder.identity not in self._identities:
            self._identities.append(encoder.identity)
        self.described = encoder
        self._update()
        return tuple(self._identities)

    def use(self, model: Model | None) -> None:
        if model:
            self._classifier.use(model)
        self._update()

    def recent_for(self, block: Block) -> RecentSpikes:
        """Where this block belongs: with the spikes before it, if they are its encoder's."""
        heard, recent = (block.encoder, block.period_ns, block.spikes.shape[1]), self._desk.recent
        if recent and heard == self._heard:
            return recent
        before, self._heard = self._heard, heard
        if not (recent and before and before[1:] == heard[1:] and heard[0] in recent.encoders):
            recent = RecentSpikes(block, self._history_s)
            self._desk.start_over(recent)
        self._update()
        return recent

    def forget_spikes(self) -> None:
        self._heard = self._desk.recent = None

    def _update(self) -> None:
        recent, model = self._desk.recent, self._classifier.model
        if recent is None or self._heard is None:
            return
        encoder = self.encoder
        if encoder and encoder.neurons == recent.neurons:
            recent.encoders, recent.window = tuple(self._identities), encoder.window
        fits = model is not None and self.fits(model)
        if model and fits:
            recent.window = model.frontend.window
        self._classifier.foreign = not fits
