/* Example firmware: the whole model, which sends the name of its label at every tick. */
#include "../../spike_model.h"
#include "board.h"

static spike_model_encoder encoder;
static spike_model_classifier classifier;

static void send_line(const char *text)
{
    for (; *text; text++) board_send((const uint8_t *)text, 1);
    board_send((const uint8_t *)"\n", 1);
}

int main(void)
{
    int32_t counts[SPIKE_MODEL_CHANNELS];
    uint8_t spikes[SPIKE_MODEL_LINES];
    while (board_read_sensor(counts)) {
        spike_model_encode(&encoder, counts, spikes);
        send_line(spike_model_name(spike_model_classify(&classifier, spikes)));
    }
    return 0;
}
