"""Training a model from labelled recordings."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from spike_core.base.errors import SpikeError
from spike_core.base.node_settings import ALL_GROUPS
from spike_core.base.schema import refuse_unknown
from spike_core.base.settings import EncoderSettings, HardwareSettings, NetworkSettings
from spike_core.encoders.frontend import Frontend
from spike_core.learning.encoder_training import trained_frontend, watching_frontend
from spike_core.learning.event_finding import located, scouting_frontend
from spike_core.learning.event_training import event_frontend, train_events
from spike_core.learning.learner import Learner, Progress, quiet
from spike_core.learning.model import EVENTS_NEED, Model, learner_type
from spike_core.learning.mountings import remounted
from spike_core.learning.pooled import PooledLearner
from spike_core.learning.provenance import Provenance
from spike_core.learning.question import Question
from spike_core.learning.sensor_profile import changes_shown, with_profile
from spike_core.learning.window import fitted_window
from spike_core.recordings.recording import Recording
from spike_core.sampling.grid import sensor_rate


def train(
    recordings: Sequence[Recording],
    values: Mapping[str, Any],
    progress: Progress = quiet,
    encoder: Model | Frontend | None = None,
    normal: bool = False,
) -> Model:
    """`values` overrides the defaults of the encoder's, hardware's and network's settings.

    With `encoder`, the model is another classifier for that one, which stays exactly as it is.
    With `normal`, all of the data is one class, whatever its labels say.
    """
    refuse_unknown(values, *ALL_GROUPS)
    network, hardware = NetworkSettings().updated(values), HardwareSettings().updated(values)
    question = Question.of(recordings, network.events, normal)
    shared = encoder.frontend if isinstance(encoder, Model) else encoder
    if shared:
        _refuse_conflicts(shared, values)
    settings = shared.settings if shared else EncoderSettings().updated(values)
    settings = replace(settings, tick_rate=settings.tick_rate or sensor_rate(recordings))
    channels = shared.channels if shared else recordings[0].channels
    tracks = question.tracks(channels, settings.tick_rate, progress)
    if network.events or normal:
        if settings.mounting != "fixed" and not shared:
            raise SpikeError(f"mounting={settings.mounting} is for states and segments only")
    elif settings.mounting != "fixed":
        window = shared.window if shared else fitted_window(settings, tracks)
        settings = replace(settings, window_s=window / settings.tick_rate)  # the spans get cut
        tracks = remounted(tracks, channels, settings, window)

    learner: Learner
    if network.events:
        if network.loss == "step" or settings.encoder == "population-optimized":
            raise SpikeError(EVENTS_NEED)
        scenes = located(tracks, shared or scouting_frontend(settings, channels, tracks), progress)
        frontend = shared or event_frontend(settings, hardware, channels, tracks, scenes, progress)
        learner = train_events(frontend, network, tracks, scenes, progress)
    else:
        if shared or (normal and not tracks[0].segment):
            frontend = shared or watching_frontend(settings, hardware, channels, tracks)
        else:
            frontend = trained_frontend(settings, hardware, channels, tracks, progress)
        kind, classes = learner_type(frontend, network), len(question.classes)
        start = frontend.fixed() if shared else frontend
        learner, frontend = kind.trained(start, network, tracks, classes, progress)
    model = Model(
        shared or with_profile(frontend, tracks),
        network,
        question.classes,
        learner,
        segments=tracks[0].segment,
        shares_encoder=shared is not None,
        also_normal=question.also_normal,
        accepted=changes_shown(shared, tracks, question.classes) if shared else {},
        provenance=Provenance().including(question.recordings, channels),
    )
    judges_segments = model.segments and isinstance(learner, PooledLearner)
    if normal and not (model.alarms or judges_segments):
        raise SpikeError("an alarm needs the loss `pooled`, and recordings longer than `window_s`")
    return model


def _refuse_conflicts(frontend: Frontend, values: Mapping[str, Any]) -> None:
    own = asdict(frontend.settings) | asdict(frontend.hardware)
    del own["events"]  # any encoder serves for them
    own["neurons"] = own["neurons"] or frontend.encoder.shape[1]
    own["window_s"] = own["window_s"] or frontend.window / frontend.tick_rate
    wanted = asdict(EncoderSettings().updated(values)) | asdict(HardwareSettings().updated(values))
    for name in own:
        left_open = name in ("tick_rate", "neurons", "window_s") and wanted[name] == 0
        if name in values and wanted[name] != own[name] and not left_open:
            raise SpikeError(
                f"{name} cannot be {wanted[name]}: the encoder is another model's, "
                f"and has {name}={own[name]}"
            )
