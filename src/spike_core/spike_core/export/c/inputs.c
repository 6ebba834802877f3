/* ---- Inputs: each channel's counts, centred and scaled to 16 bits ---- */

typedef struct {
    int32_t low, high; /* counts beyond these saturate */
    int64_t gain, start;
} channel_t;

static const channel_t channels[SPIKE_MODEL_CHANNELS] = $channels;

INLINE int16_t scaled(const channel_t *channel, int32_t count)
{
    uint32_t rise = (uint32_t)clamp(count, channel->low, channel->high) - (uint32_t)channel->low;
    return (int16_t)(((int64_t)rise * channel->gain + channel->start) >> 32);
}

static void run_neurons(spike_model_encoder *encoder, const int16_t *inputs, uint8_t *spikes);

void spike_model_reset_encoder(spike_model_encoder *encoder)
{
    clear(encoder, sizeof *encoder);
}

void spike_model_encode(spike_model_encoder *encoder, const int32_t counts[SPIKE_MODEL_CHANNELS],
                        uint8_t spikes[SPIKE_MODEL_LINES])
{
    int16_t inputs[SPIKE_MODEL_CHANNELS];
    for (int c = 0; c < SPIKE_MODEL_CHANNELS; c++) {
        inputs[c] = scaled(&channels[c], counts[c]);
#if SPIKE_MODEL_LINES > SPIKE_MODEL_NEURONS
        spikes[SPIKE_MODEL_NEURONS + c] = inputs[c] > 0;
#endif
    }
    run_neurons(encoder, inputs, spikes);
}
