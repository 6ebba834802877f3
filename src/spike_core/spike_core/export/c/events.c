/* ---- Events: one report for each, as soon as its class is clear ----
 *
 * Class 0 is the background. The evidence for an event is what the background's logit lacks.
 */

#define SURE $sure /* the logit of a class that is certain */
#define EVENT_LEVEL $level /* evidence above it starts an event */
#define EVENT_RELEASE $release
#define EVENT_REST $rest /* ticks below the release, after which the event is over */
#define EVENT_LEAD $lead /* of one class's summed logits over the next's, which names it */
#define EVENT_PATIENCE $patience /* ticks after which it is named anyway */
#define EVENT_FADED $faded /* of its highest evidence, in 256ths, at which it is named anyway */
#define EVENTS_SETTLE $settling /* ticks after a reset */
#define SUM_SHIFT $shift
#define MOST_SUM (INT32_C(1) << 23)
#define WATCH watch_events

/* How often an event is real, by its highest evidence in eighths of SURE. */
static const uint16_t precisions[17] = $precisions;

static void name_event(spike_model_classifier *state, const int32_t *logits, int32_t evidence)
{
    int32_t top = 0, second = 0, total = 0;
    uint16_t best = 1;
    if (evidence > state->evidence) state->evidence = evidence;
    for (uint16_t k = 1; k < SPIKE_MODEL_CLASSES; k++) {
        int32_t sum = state->sums[k] + (clamp(logits[k], 0, 2 * SURE) >> SUM_SHIFT);
        sum = state->sums[k] = clamp(sum, 0, MOST_SUM);
        total += sum;
        if (sum > top) best = k;
        second = sum > top ? top : sum > second ? sum : second;
        top = sum > top ? sum : top;
    }
    int faded = 256 * evidence < EVENT_FADED * state->evidence;
    if (top - second < EVENT_LEAD && !faded && !state->quiet && state->stirred <= EVENT_PATIENCE)
        return;

    for (; total > 32767; total >>= 1) top >>= 1;
    int32_t confidence = total ? precisions[8 * state->evidence / SURE] * top / total : 0;
    state->lasting = best;
    state->label.event = confidence >= MIN_CONFIDENCE;
    state->label.event_confidence = (uint16_t)confidence;
    state->label.event_age = state->stirred - 1;
}

static void follow_event(spike_model_classifier *state, const int32_t *logits)
{
    int32_t evidence = clamp(SURE - logits[0], 0, 2 * SURE);
    int begun = state->evidence > 0;
    state->stirred = begun || evidence > EVENT_RELEASE ? later(state->stirred, 1) : 0;
    if (!begun && evidence <= EVENT_LEVEL) return;
    state->quiet = evidence > EVENT_RELEASE ? 0 : state->quiet + 1;
    if (!state->lasting) name_event(state, logits, evidence);
    if (state->quiet < EVENT_REST) return;
    clear(state->sums, sizeof state->sums);
    state->evidence = 0;
    state->stirred = state->quiet = 0;
    state->lasting = 0;
}

static void watch_events(spike_model_classifier *state, const int32_t *logits)
{
    spike_model_label *label = &state->label;
    if (state->age > EVENTS_SETTLE) follow_event(state, logits);
    if (!state->lasting && !label->known) return;
    label->best = state->lasting;
    label->confidence = state->lasting ? label->event_confidence : state->scores[0];
    label->known = 1;
}
