/* ---- The decision: logits to smoothed probabilities, and those to a label ---- */

#define SMOOTHING $smoothing /* the weight of a batch's probabilities */
#define MIN_CONFIDENCE $min_confidence
#define MAX_NOVELTY $max_novelty

/* 2^-x, with a parabola for the fraction. */
static uint32_t odds(int32_t below_best)
{
    uint32_t whole = (uint32_t)below_best >> 8, part = (uint32_t)below_best & 255;
    return whole < 16 ? (ONE - (part * (22007 - (part * 5623 >> 8)) >> 8)) >> whole : 0;
}

/* `young` is the weight of the last batch in a plain mean of all the ticks. */
static void decide(spike_model_classifier *state, const int32_t *logits, uint32_t young)
{
    int top = 0;
    uint32_t total = 0, novelty = 0, gain = larger(young, SMOOTHING);
    for (int k = 0; k < SPIKE_MODEL_CLASSES; k++) top = logits[k] > logits[top] ? k : top;
    for (int k = 0; k < SPIKE_MODEL_CLASSES; k++) total += odds(logits[top] - logits[k]);
#ifdef NOVELTY_LINES
    novelty = strangeness(state, logits, top);
#endif
#ifdef RANGE_GROUPS
    novelty = larger(novelty, excess(state, young));
#endif

    spike_model_label *label = &state->label;
    label->best = 0;
    for (uint16_t k = 0; k < SPIKE_MODEL_CLASSES; k++) {
        uint32_t probability = odds(logits[top] - logits[k]) * ONE / total;
        state->scores[k] = towards(state->scores[k], probability, gain, 0);
        if (state->scores[k] > state->scores[label->best]) label->best = k;
    }
    label->confidence = state->scores[label->best];
    label->novelty = towards(label->novelty, novelty, gain, 0);
    int32_t confidence = label->confidence, smoothed_novelty = label->novelty;
    label->known = confidence >= MIN_CONFIDENCE && smoothed_novelty <= MAX_NOVELTY;
}
