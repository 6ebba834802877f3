/* ---- The readout: pooled rates to logits ----
 *
 *   logit_k = gain_k sum(weight_k value scale) + bias_k
 *
 * A value is the square root of an encoder line's rate, or a hidden neuron's rate itself.
 * A logit is a power of two, with 8 bits of fraction.
 */

#define FEATURE_SHIFT $shift

typedef struct {
    uint8_t scale;
    int8_t weights[SPIKE_MODEL_CLASSES];
} feature_t;

typedef struct {
    int32_t gain, bias; /* the gain is 1 at 2^24 */
} class_t;

static const feature_t features[SPIKE_MODEL_POOLS * SPIKE_MODEL_POOLED] = $features;
static const class_t classes[SPIKE_MODEL_CLASSES] = $classes;
static const uint16_t roots[65] = $root_table;

static uint32_t root_of(uint32_t rate)
{
    int shift = 0;
    for (; rate < 4096 && shift < 6; shift += 2) rate *= 16; /* to where the curve is gentle */
    uint32_t low = roots[rate >> 10], high = roots[(rate >> 10) + 1];
    return (low + ((high - low) * (rate & 1023) >> 10)) >> shift;
}

static void read_out(const spike_model_classifier *state, int32_t *logits)
{
    const feature_t *feature = features;
    int32_t sums[SPIKE_MODEL_CLASSES];
    UNROLLED
    for (int k = 0; k < SPIKE_MODEL_CLASSES; k++) sums[k] = 0;
    for (int p = 0; p < SPIKE_MODEL_POOLS; p++)
        for (int32_t n = 0; n < SPIKE_MODEL_POOLED; n++, feature++) {
            uint32_t value = n < ROOTS ? root_of(state->rates[p][n]) : state->rates[p][n];
            int32_t size = (int32_t)(value * feature->scale >> FEATURE_SHIFT);
            UNROLLED
            for (int k = 0; k < SPIKE_MODEL_CLASSES; k++) sums[k] += feature->weights[k] * size;
        }
    UNROLLED
    for (int k = 0; k < SPIKE_MODEL_CLASSES; k++)
        logits[k] = (int32_t)(((int64_t)sums[k] * classes[k].gain) >> 24) + classes[k].bias;
}
