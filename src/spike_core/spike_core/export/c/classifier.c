/* ---- The decision: logits to smoothed probabilities, and those to a label ---- */

#define SMOOTHING $smoothing /* the weight of a batch's probabilities */
#define MIN_CONFIDENCE $min_confidence

/* 2^-x, with a parabola for the fraction. */
static uint32_t odds(int32_t below_best)
{
    uint32_t whole = (uint32_t)below_best >> 8, part = (uint32_t)below_best & 255;
    return whole < 16 ? (ONE - (part * (22007 - (part * 5623 >> 8)) >> 8)) >> whole : 0;
}

static void decide(spike_model_classifier *state, uint32_t gain)
{
    int32_t logits[SPIKE_MODEL_CLASSES];
    read_out(state, logits);
    int32_t top = logits[0];
    uint32_t total = 0;
    for (int k = 0; k < SPIKE_MODEL_CLASSES; k++) top = logits[k] > top ? logits[k] : top;
    for (int k = 0; k < SPIKE_MODEL_CLASSES; k++) total += odds(top - logits[k]);

    uint16_t best = 0;
    for (uint16_t k = 0; k < SPIKE_MODEL_CLASSES; k++) {
        state->scores[k] = towards(state->scores[k], odds(top - logits[k]) * ONE / total, gain);
        if (state->scores[k] > state->scores[best]) best = k;
    }
    int32_t confidence = state->scores[best];
    state->label.best = best;
    state->label.confidence = (uint16_t)confidence;
    state->label.known = confidence >= MIN_CONFIDENCE;
}

void spike_model_reset_classifier(spike_model_classifier *classifier)
{
    clear(classifier, sizeof *classifier);
}

const spike_model_label *spike_model_classify(spike_model_classifier *classifier,
                                              const uint8_t spikes[SPIKE_MODEL_LINES])
{
#if SPIKE_MODEL_HIDDEN
    run_layers(classifier, spikes);
#endif
    count_spikes(classifier, spikes);
    if (classifier->waiting == SPIKE_MODEL_BATCH || classifier->age == 0) {
        uint32_t young = pool(classifier);
        if (!classifier->in_segment) decide(classifier, larger(young, SMOOTHING));
    }
    return &classifier->label;
}

void spike_model_begin_segment(spike_model_encoder *encoder, spike_model_classifier *classifier)
{
    spike_model_reset_encoder(encoder);
    spike_model_reset_classifier(classifier);
    classifier->in_segment = 1;
}

const spike_model_label *spike_model_end_segment(spike_model_classifier *classifier)
{
    if (classifier->waiting) pool(classifier);
    if (classifier->age) decide(classifier, ONE);
    return &classifier->label;
}

const char *spike_model_name(const spike_model_label *label)
{
    int named = label->known && label->best < SPIKE_MODEL_CLASSES;
    return named ? spike_model_class_names[label->best] : "unknown";
}
