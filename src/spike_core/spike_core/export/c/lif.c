/* ---- The encoder's neurons: the paper's reservoir or population ----
 *
 *   I[t] = Win x[t] + Wx I[t-1] + B
 *   V[t] = V[t-1] / 2 + I[t] - O[t-1] / 2,  O[t] = V[t] > 1
 *
 * In a reservoir every current feeds every other, and V keeps nothing of V[t-1]. In a population
 * each current feeds only itself.
 */

#define RESERVOIR $reservoir
#define SOURCES (RESERVOIR ? SPIKE_MODEL_NEURONS : 1)
#define WEIGHT_BITS 14

typedef struct {
    int32_t bias;
    int32_t incoming[SPIKE_MODEL_CHANNELS];
    int16_t recurrent[SOURCES];
} neuron_t;

static const neuron_t neurons[SPIKE_MODEL_NEURONS] = $neurons;

static void run_neurons(spike_model_encoder *encoder, const int16_t *inputs, uint8_t *spikes)
{
    int32_t next[SPIKE_MODEL_NEURONS];
    for (int32_t n = 0; n < SPIKE_MODEL_NEURONS; n++) {
        const int32_t *sources = encoder->current + (RESERVOIR ? 0 : n);
        int64_t sum = 0;
        for (int c = 0; c < SPIKE_MODEL_CHANNELS; c++)
            sum += (int64_t)neurons[n].incoming[c] * inputs[c];
        for (int32_t s = 0; s < SOURCES; s++) sum += (int64_t)neurons[n].recurrent[s] * sources[s];
        next[n] = saturated((sum >> WEIGHT_BITS) + neurons[n].bias);
    }
    for (int32_t n = 0; n < SPIKE_MODEL_NEURONS; n++) {
        int32_t before = encoder->voltage[n];
        int32_t reset = before > THRESHOLD ? THRESHOLD / 2 : 0;
        encoder->current[n] = next[n];
        encoder->voltage[n] = (RESERVOIR ? 0 : before >> 1) + next[n] - reset;
        spikes[n] = encoder->voltage[n] > THRESHOLD;
    }
}
