/* Counts the board's clock over each part of the exported model, for firmware.py. */
#include "../../spike_model.h"
#include "board.h"

static spike_model_encoder encoder;
static spike_model_link link;
static spike_model_classifier classifier;

int main(void)
{
    int32_t counts[SPIKE_MODEL_CHANNELS];
    uint8_t spikes[SPIKE_MODEL_LINES], bytes[SPIKE_MODEL_LINK_BYTES];
    while (board_read_sensor(counts)) {
        uint32_t times[4];
        times[0] = board_clock();
        spike_model_encode(&encoder, counts, spikes);
        times[1] = board_clock();
        spike_model_pack(&link, spikes, bytes);
        times[2] = board_clock();
        spike_model_classify(&classifier, spikes);
        times[3] = board_clock();
        board_send((const uint8_t *)times, sizeof times);
    }
    return 0;
}
