/* ---- The classifier's hidden layers: leaky integrate-and-fire neurons ----
 *
 *   I[t] = alpha I[t-1] + gain (U[t] W) + bias
 *   V[t] = V[t-1] / 2 + I[t] - O[t-1] / 2,  O[t] = V[t] > 1
 */

#define LAYERS $layers
#define WIDEST $widest

typedef $sum_type sum_t; /* holds the sum of any neuron's weights */

typedef struct {
    int32_t bias;
    uint16_t gain, alpha; /* alpha is 1 at 2^15 */
} hidden_t;

/* The lines that the first layer reads, and then each layer's neurons. */
static const int32_t layer_sizes[1 + LAYERS] = $layer_sizes;
static const hidden_t hidden[SPIKE_MODEL_HIDDEN] = $hidden;
/* Layer after layer, a row for each input. */
static const int8_t synapses[] = $synapses;

static void run_layers(spike_model_classifier *state, const uint8_t *inputs)
{
    const int8_t *row = synapses;
    int32_t first = 0;
    for (int layer = 0; layer < LAYERS; layer++) {
        int32_t width = layer_sizes[layer + 1];
        sum_t sums[WIDEST];
        clear(sums, sizeof sums);
        for (int32_t i = 0; i < layer_sizes[layer]; i++, row += width) {
            if (!inputs[i]) continue;
            UNROLLED
            for (int32_t j = 0; j < width; j++) sums[j] = (sum_t)(sums[j] + row[j]);
        }
        for (int32_t n = first; n < first + width; n++) {
            int64_t kept = ((int64_t)hidden[n].alpha * state->current[n]) >> 15;
            int64_t drive = (int64_t)hidden[n].gain * sums[n - first] + hidden[n].bias;
            int32_t reset = state->fired[n] ? THRESHOLD / 2 : 0;
            state->current[n] = saturated(kept + drive);
            state->voltage[n] = (state->voltage[n] >> 1) + state->current[n] - reset;
            state->fired[n] = state->voltage[n] > THRESHOLD;
        }
        inputs = state->fired + first;
        first += width;
    }
}
