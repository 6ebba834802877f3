/* ---- The classifier, from its parts ---- */

static void work_out_label(spike_model_classifier *state, uint32_t young)
{
    int32_t logits[SPIKE_MODEL_CLASSES];
    read_out(state, logits);
    decide(state, logits, young);
#ifdef WATCH
    if (!state->in_segment) WATCH(state, logits);
#endif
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
    classifier->label.event = 0;
    if (classifier->waiting == SPIKE_MODEL_BATCH || classifier->age == 0) {
        uint32_t young = pool(classifier);
        if (!classifier->in_segment) work_out_label(classifier, young);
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
    if (classifier->age) work_out_label(classifier, ONE);
    return &classifier->label;
}

const char *spike_model_name(const spike_model_label *label)
{
    int named = label->known && label->best < SPIKE_MODEL_CLASSES;
    return named ? spike_model_class_names[label->best] : "unknown";
}
