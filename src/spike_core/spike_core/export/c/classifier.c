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

static void decide(spike_model_classifier *state, uint32_t gain)
{
    int32_t logits[SPIKE_MODEL_CLASSES];
    read_out(state, logits);
    int top = 0;
    uint32_t total = 0, novelty = 0;
    for (int k = 0; k < SPIKE_MODEL_CLASSES; k++) top = logits[k] > logits[top] ? k : top;
    for (int k = 0; k < SPIKE_MODEL_CLASSES; k++) total += odds(logits[top] - logits[k]);
#ifdef NOVELTY_LINES
    novelty = strangeness(state, logits, top);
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
