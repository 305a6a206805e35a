/* Describes the noise from the residuals of a fit: its size, its memory, its shape and its runs. */
#include "model.h"

#define OUTLIER_DEVIATIONS 3.2
/* Points seldom stray less than they jitter, so a smaller deviation comes of fitting too well. */
#define LEAST_DEVIATION 0.5
/* Beyond this the noise is a random walk, in which no level could be told from another. */
#define MOST_MEMORY 0.9
/* Each fitted level takes about this many points' worth of memory out of the residuals. */
#define MEMORY_BIAS 1.5
#define MOST_MEMORY_BIAS 0.25

/* At first an outlier costs this share of a step: three pay for going there and back, two do not.
 */
#define OUTLIER_COST 0.75
/* The learned density has a bump of this width, in spreads, for each surprise... */
#define KERNEL_WIDTH 0.4
#define KERNEL_BINS (2 * PH_BINS_PER_SPREAD)
/* ...and starts from this many Gaussian points, which steady it in a short series... */
#define GAUSSIAN_POINTS 10
/* ...and has a Cauchy tail that weighs one point, and more for each surprise too wild for a bump.
 */
#define WILD_WIDTH 4.0
#define WILD_WEIGHT 4

/* A stretch's own variance is blended with this many points' worth of the whole series'. */
#define SHARED_POINTS 10.0

/* A precedent for a run lies within this many points of it, and is this share as high. */
#define PRECEDENT_POINTS 250
#define PRECEDENT_HEIGHT 0.6
/* How likely one stray point is to be followed by another, and how many points that guess weighs.
 */
#define ASSUMED_LASTING 0.2
#define ASSUMED_POINTS 2

static double bin_surprise(int bin)
{
    return (double)bin / PH_BINS_PER_SPREAD - PH_REACH;
}

/* A few points may by chance lie close together, so it takes more to stand out among them. */
static double outlier_limit(double deviation, size_t count)
{
    const double caution = 1 + ph_square((double)PH_ENOUGH_POINTS / count);
    return OUTLIER_DEVIATIONS * fmax(deviation, 1) * caution;
}

PhNoise ph_noise_assume(size_t count)
{
    PhNoise noise = {.deviation = 1, .limit = outlier_limit(1, count), .freedom = 1};
    const double cap = OUTLIER_COST * ph_step_cost(count);
    for (int bin = 0; bin < PH_BINS; bin++)
        noise.gains[bin] = MAX(cap - ph_square(bin_surprise(bin)) / 2, 0);
    return noise;
}

static void update_residuals(PhModel *model)
{
    const PhSeries *series = &model->series;
    for (const PhPiece *piece = ph_piece(model, 0); piece <= ph_last_piece(model); piece++)
        for (size_t i = piece->start; i < piece->end; i++)
            model->residuals[i] = (series->points[i] - ph_piece_at(piece, i)) / series->spreads[i];
}

void ph_noise_measure(PhModel *model)
{
    update_residuals(model);
    PhNoise *noise = &model->noise;
    const size_t count = model->series.count;
    size_t usual = 0;
    double squares = 0;
    double products = 0;
    double previous = 0;
    for (size_t i = 0; i < count; i++) {
        const bool is_usual = fabs(model->residuals[i]) < noise->limit;
        const double residual = is_usual ? model->residuals[i] : 0;
        usual += is_usual;
        squares += ph_square(residual);
        products += residual * previous;
        previous = residual;
    }
    const size_t levels = model->pieces->len;
    noise->freedom = usual > levels ? usual - levels : 1;
    noise->deviation = fmax(sqrt(squares / noise->freedom), LEAST_DEVIATION);
    noise->limit = outlier_limit(noise->deviation, count);

    const double seen = squares > 0 ? products / squares : 0;
    const double bias = fmin(MEMORY_BIAS * levels * (1 + seen) / count, MOST_MEMORY_BIAS);
    noise->memory = CLAMP(seen + bias, 0, MOST_MEMORY);
}

static double gaussian_density(double x, double width)
{
    return exp(-ph_square(x / width) / 2) / (width * sqrt(2 * G_PI));
}

static double wild_density(double x)
{
    return 1 / (G_PI * WILD_WIDTH * (1 + ph_square(x / WILD_WIDTH)));
}

/* A surprise is a residual less the echo of the one before. */
static void count_surprises(const PhModel *model, double counts[PH_BINS])
{
    double echo = 0;
    for (size_t i = 0; i < model->series.count; i++) {
        counts[ph_noise_bin(model->residuals[i] - echo)]++;
        echo = ph_noise_echo(&model->noise, model->residuals[i]);
    }
}

void ph_noise_learn(PhModel *model)
{
    double counts[PH_BINS] = {0};
    count_surprises(model, counts);
    double kernel[KERNEL_BINS + 1];
    for (int i = 0; i <= KERNEL_BINS; i++)
        kernel[i] = gaussian_density((double)i / PH_BINS_PER_SPREAD, KERNEL_WIDTH);

    double bumps[PH_BINS] = {0};
    double wild = 1;
    for (int bin = 0; bin < PH_BINS; bin++) {
        if (bin < KERNEL_BINS || bin >= PH_BINS - KERNEL_BINS)
            wild += WILD_WEIGHT * counts[bin];
        else if (counts[bin] > 0)
            for (int i = -KERNEL_BINS; i <= KERNEL_BINS; i++)
                bumps[bin + i] += counts[bin] * kernel[abs(i)];
    }
    for (int bin = 0; bin < PH_BINS; bin++) {
        const double x = bin_surprise(bin);
        const double density =
            bumps[bin] + GAUSSIAN_POINTS * gaussian_density(x, 1) + wild * wild_density(x);
        model->noise.gains[bin] = log(density / (wild * wild_density(PH_REACH)));
    }
}

double ph_noise_gain(const PhNoise *noise, double previous, double residual)
{
    const double surprise = residual - ph_noise_echo(noise, previous);
    /* The gain keeps falling, so that a point out of reach of two levels belongs to the nearer. */
    if (fabs(surprise) > PH_REACH)
        return -log(fabs(surprise) / PH_REACH);
    return noise->gains[ph_noise_bin(surprise)];
}

PhStretch ph_stretch(const PhModel *model, size_t start, size_t end)
{
    const PhSeries *series = &model->series;
    const size_t count = end - start;
    g_autofree double *copy = g_memdup2(series->points + start, count * sizeof *copy);
    const double median = ph_quantile(copy, count, 0.5);

    size_t usual = 0;
    double offsets = 0;
    long double values = 0; /* so that a constant stays exact and a huge sum finite */
    double sum = 0;
    double squares = 0;
    double spreads = 0;
    for (size_t i = start; i < end; i++) {
        const double limit = model->noise.limit * series->spreads[i];
        const double offset = series->points[i] - median;
        if (fabs(offset) <= limit) {
            usual++;
            offsets += offset;
            values += series->values[i];
        }
        /* An outlier still counts against the stretch, as if it lay at the limit. */
        sum += CLAMP(offset, -limit, limit);
        squares += MIN(ph_square(offset), ph_square(limit));
        spreads += series->spreads[i];
    }
    const double own = fmax(squares - ph_square(sum) / count, 0);
    const double shared = SHARED_POINTS * ph_square(model->noise.deviation * spreads / count);
    return (PhStretch){count, median + offsets / usual, (double)(values / usual),
                       (own + shared) / (count - 1 + SHARED_POINTS)};
}

double ph_run_chance(const PhModel *model, size_t start, size_t end, double height)
{
    const PhSeries *series = &model->series;
    const double spread = series->spreads[MIN(start, series->count - 1)];
    const double mark = PRECEDENT_HEIGHT * fabs(height) / spread;
    const size_t last = MIN(end + PRECEDENT_POINTS, series->count);
    double seen = 0;
    double strays = 0;
    double runs = 0;
    bool straying = false;
    for (size_t i = start - MIN(start, PRECEDENT_POINTS); i < last; i++) {
        if (i >= start && i < end)
            continue;
        const bool stray = (height > 0 ? model->residuals[i] : -model->residuals[i]) > mark;
        seen++;
        strays += stray;
        runs += stray && !straying;
        straying = stray;
    }
    if (strays <= 1) /* a lone spike is no pattern */
        return 0;
    const double lasting =
        (strays - runs + ASSUMED_LASTING * ASSUMED_POINTS) / (strays + ASSUMED_POINTS);
    return runs / seen * pow(fmax(lasting, strays / seen), end - start - 1);
}
