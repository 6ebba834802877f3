/* Written by `spike export`. spike_model.h says how to use it. */
#include "spike_model.h"

/* C leaves this to the compiler, and every common one rounds down. */
typedef char shifts_must_keep_the_sign[(-3 >> 1) == -2 ? 1 : -1];

#if defined(__GNUC__) && __GNUC__ >= 8
#define UNROLLED _Pragma("GCC unroll 16")
#else
#define UNROLLED
#endif

#if defined(__GNUC__)
#define INLINE static inline __attribute__((always_inline, unused))
#else
#define INLINE static inline
#endif

/* Of a leaky integrate-and-fire neuron. */
#define THRESHOLD INT32_C(65536)
#define MOST_CURRENT (INT32_C(1) << 28)

const char *const spike_model_channel_names[SPIKE_MODEL_CHANNELS] = $channel_names;
const char *const spike_model_class_names[SPIKE_MODEL_CLASSES] = $class_names;

INLINE int32_t clamp(int32_t value, int32_t low, int32_t high)
{
    return value < low ? low : value > high ? high : value;
}

INLINE int32_t saturated(int64_t current)
{
    if (current < -MOST_CURRENT) return -MOST_CURRENT;
    return current > MOST_CURRENT ? MOST_CURRENT : (int32_t)current;
}

static void clear(void *state, uint32_t size)
{
    /* Volatile, or the compiler would call memset. */
    volatile uint8_t *bytes = (volatile uint8_t *)state;
    while (size--) *bytes++ = 0;
}
