/* ---- The alarm of a model with one class: it holds until the input has long been calm ---- */

#define ALARM_RELEASE $release /* a novelty */
#define ALARM_HOLD $hold /* ticks */
#define ALARM_CONFIDENCE $confidence
#define WATCH watch_novelty

static void watch_novelty(spike_model_classifier *state, const int32_t *logits)
{
    spike_model_label *label = &state->label;
    int32_t novelty = label->novelty;
    (void)logits;
    state->stirred = novelty > ALARM_RELEASE ? later(state->stirred, SPIKE_MODEL_BATCH) : 0;
    state->quiet = novelty > ALARM_RELEASE ? 0 : later(state->quiet, SPIKE_MODEL_BATCH);
    if (!state->lasting && novelty > MAX_NOVELTY) {
        state->lasting = 1;
        label->event = 1;
        label->event_confidence = ALARM_CONFIDENCE;
        label->event_age = state->stirred - 1;
    } else if (state->quiet > ALARM_HOLD) {
        state->lasting = 0;
    }
    if (state->lasting) label->known = 0;
}
