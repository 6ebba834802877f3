/* Runs the model on this computer. It reads a row of comma-separated samples per line, in the
 * model's units, and prints a label per line.
 *
 * A model of events prints an event's name from when it is reported until it is over.
 *
 * An empty line starts afresh. A model of segments labels the rows since then as one segment.
 *
 *   --stream   label them as a stream instead
 *   --scores   add each class's probability, the novelty, and a new event's confidence and age,
 *              all in the chip's integers
 *   --spikes   print each tick's spikes instead of its label
 *   --link     write the link's bytes instead
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../spike_model.h"

static spike_model_encoder encoder;
static spike_model_link link_state;
static spike_model_classifier classifier;
static int segments = SPIKE_MODEL_SEGMENTS, show_scores, show_spikes, show_link;

static int32_t count_of(double sample, int channel)
{
    static const double units[] = SPIKE_MODEL_UNITS_PER_COUNT;
    double exact = sample / units[channel];
    if (exact > INT32_MAX) return INT32_MAX;
    if (exact < -INT32_MAX) return -INT32_MAX;
    return (int32_t)(exact < 0 ? exact - 0.5 : exact + 0.5);
}

/* Returns 0 unless the line is one number for each channel. */
static int read_counts(const char *line, int32_t *counts)
{
    for (int c = 0; c < SPIKE_MODEL_CHANNELS; c++) {
        char *end;
        if (c && *line++ != ',') return 0;
        double sample = strtod(line, &end);
        if (end == line || sample != sample) return 0;
        counts[c] = count_of(sample, c);
        line = end + strspn(end, " \t\r\n");
    }
    return !*line;
}

static void start_afresh(void)
{
    spike_model_reset_encoder(&encoder);
    spike_model_reset_link(&link_state);
    spike_model_reset_classifier(&classifier);
    if (segments) spike_model_begin_segment(&encoder, &classifier);
}

static void print_label(void)
{
    static spike_model_classifier ended; /* a copy, so that a segment can go on */
    ended = classifier;
    const spike_model_label *label = segments ? spike_model_end_segment(&ended) : &ended.label;
    fputs(spike_model_name(label), stdout);
    for (int k = 0; show_scores && k < SPIKE_MODEL_CLASSES; k++) printf(",%d", ended.scores[k]);
    if (show_scores) printf(",%d", label->novelty);
    if (show_scores && label->event)
        printf(",%d,%ld", label->event_confidence, (long)label->event_age);
    putchar('\n');
}

static void run_tick(const int32_t *counts)
{
    static uint8_t spikes[SPIKE_MODEL_LINES], bytes[SPIKE_MODEL_LINK_BYTES];
    spike_model_encode(&encoder, counts, spikes);
    if (show_link) {
        fwrite(bytes, 1, spike_model_pack(&link_state, spikes, bytes), stdout);
    } else if (show_spikes) {
        for (int n = 0; n < SPIKE_MODEL_LINES; n++) putchar('0' + spikes[n]);
        putchar('\n');
    } else {
        spike_model_classify(&classifier, spikes);
        print_label();
    }
    fflush(stdout); /* for a sensor that is piped in */
}

int main(int count, char **words)
{
    for (int n = 1; n < count; n++) {
        if (!strcmp(words[n], "--stream")) segments = 0;
        else if (!strcmp(words[n], "--scores")) show_scores = 1;
        else if (!strcmp(words[n], "--spikes")) show_spikes = 1;
        else if (!strcmp(words[n], "--link")) show_link = 1;
        else {
            fputs("usage: host [--stream] [--scores | --spikes | --link] < samples.csv\n", stderr);
            return 2;
        }
    }
    static char line[1024 + 400 * SPIKE_MODEL_CHANNELS];
    static int32_t counts[SPIKE_MODEL_CHANNELS];
    start_afresh();
    for (long number = 1; fgets(line, sizeof line, stdin); number++) {
        int whole = strchr(line, '\n') || feof(stdin);
        if (whole && !line[strspn(line, " \t\r\n")]) {
            start_afresh();
        } else if (whole && read_counts(line, counts)) {
            run_tick(counts);
        } else {
            fprintf(stderr, "host: line %ld must be these numbers, with commas between:", number);
            for (int c = 0; c < SPIKE_MODEL_CHANNELS; c++)
                fprintf(stderr, "%s %s", c ? "," : "", spike_model_channel_names[c]);
            fputc('\n', stderr);
            return 1;
        }
    }
    return ferror(stdin) || ferror(stdout);
}
