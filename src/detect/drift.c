/* A drift is first fitted as a flight of steps. Here a ramp replaces them if it fits better. */
#include "model.h"

/* A quicker rise is told as the steps that it is made of. */
#define LEAST_DRIFT_POINTS 20
/* In steps: a ramp has a second place to choose, and a step is the more useful finding. */
#define RAMP_COST 1.8
/* Keeps the time linear: a flight is cut at its highest step at most this many times over. */
#define MOST_CUTS 8

/* Successive flat pieces, whose steps all go the same way. */
typedef struct {
    const PhPiece *pieces;
    size_t count;
} Flight;

/* Of all the points before one. */
typedef struct {
    double points;
    double moments; /* each times its index */
} Sums;

/* Flat up to point `from`, then straight to point `to`, then flat. */
typedef struct {
    size_t from, to;
    double level, rise;
    double explained; /* the sum of squares that it saves over one flat level */
} Ramp;

static Ramp fit_ramp(const Sums *sums, size_t count, size_t from, size_t to)
{
    /* Least squares against a shape that goes from 0 to 1. */
    const double length = to - from;
    const double shape = (length - 1) / 2 + (count - to);
    const double squares = (length - 1) * (2 * length - 1) / (6 * length) + (count - to);
    const double rising = sums[to].points - sums[from].points;
    const double product = (sums[to].moments - sums[from].moments - from * rising) / length +
                           sums[count].points - sums[to].points;
    const double covariance = product - shape * sums[count].points / count;
    const double rise = covariance / (squares - ph_square(shape) / count);
    return (Ramp){from, to, (sums[count].points - rise * shape) / count, rise, rise * covariance};
}

/* The best ramp whose ends are `stride` points or none from those of `ramp`. */
static Ramp nudge_ramp(const Sums *sums, size_t count, Ramp ramp, gssize stride)
{
    Ramp best = ramp;
    for (int early = -1; early <= 1; early++) {
        for (int late = -1; late <= 1; late++) {
            const gssize from = (gssize)ramp.from + early * stride;
            const gssize to = (gssize)ramp.to + late * stride;
            if (from < 0 || to >= (gssize)count || to - from < LEAST_DRIFT_POINTS)
                continue;
            const Ramp other = fit_ramp(sums, count, from, to);
            if (other.explained > best.explained)
                best = other;
        }
    }
    return best;
}

static Ramp best_ramp(const double *points, size_t count)
{
    g_autofree Sums *sums = g_new0(Sums, count + 1);
    for (size_t i = 0; i < count; i++) {
        const double point = points[i] - points[0]; /* small, to keep the sums precise */
        sums[i + 1] = (Sums){sums[i].points + point, sums[i].moments + point * i};
    }
    Ramp best = fit_ramp(sums, count, 0, count - 1);
    for (gssize stride = (gssize)count / 2; stride > 0;) {
        const Ramp nudged = nudge_ramp(sums, count, best, stride);
        if (nudged.explained > best.explained)
            best = nudged;
        else
            stride /= 2;
    }
    best.level += points[0];
    return best;
}

/* The points with each outlier pulled in to the limit, so that least squares can be trusted. */
static double *tame_points(const PhModel *model)
{
    const PhSeries *series = &model->series;
    double *points = g_new(double, series->count);
    for (const PhPiece *piece = ph_piece(model, 0); piece <= ph_last_piece(model); piece++) {
        for (size_t i = piece->start; i < piece->end; i++) {
            const double limit = model->noise.limit * series->spreads[i];
            points[i] = CLAMP(series->points[i], piece->level - limit, piece->level + limit);
        }
    }
    return points;
}

/* The negative log-likelihood of the pieces. */
static double loss_of(const PhModel *model, const PhPiece *pieces, size_t count)
{
    const PhSeries *series = &model->series;
    double loss = 0;
    double previous = 0;
    for (const PhPiece *piece = pieces; piece < pieces + count; piece++) {
        for (size_t i = piece->start; i < piece->end; i++) {
            const double residual =
                (series->points[i] - ph_piece_at(piece, i)) / series->spreads[i];
            loss -= ph_noise_gain(&model->noise, previous, residual);
            previous = residual;
        }
    }
    return loss;
}

/* The best ramp through the values that logarithmic points stand for, told in points again. */
static Ramp best_additive_ramp(const double *points, size_t count)
{
    g_autofree double *ratios = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        ratios[i] = exp(points[i] - points[0]);
    Ramp ramp = best_ramp(ratios, count);
    ramp.rise = log1p(ramp.rise / ramp.level);
    ramp.level = points[0] + log(ramp.level);
    return ramp;
}

/* Writes the one to three pieces of a ramp, and counts them: 0 if it leaves the points' domain. */
static size_t ramp_pieces(const double *points, Flight flight, bool additive, PhPiece pieces[3])
{
    const size_t start = flight.pieces->start;
    const size_t end = flight.pieces[flight.count - 1].end;
    const Ramp ramp = (additive ? best_additive_ramp : best_ramp)(points + start, end - start);
    if (!isfinite(ramp.level + ramp.rise))
        return 0;
    const size_t top = start + ramp.to + 1;
    size_t count = 0;
    if (ramp.from > 0)
        pieces[count++] = (PhPiece){start, start + ramp.from, ramp.level};
    pieces[count++] =
        (PhPiece){start + ramp.from, top, ramp.level, ramp.rise, additive, .joined = true};
    if (top < end)
        pieces[count++] = (PhPiece){top, end, ramp.level + ramp.rise, .joined = true};
    pieces->joined = flight.pieces->joined;
    return count;
}

/* The piece that the flight's highest step leads to. */
static size_t highest_step(Flight flight)
{
    const PhPiece *pieces = flight.pieces;
    size_t highest = 1;
    for (size_t i = 2; i < flight.count; i++)
        if (fabs(pieces[i].level - pieces[i - 1].level) >
            fabs(pieces[highest].level - pieces[highest - 1].level))
            highest = i;
    return highest;
}

/*
 * Appends the better account of a flight, and returns its loss: either one ramp, or its highest
 * step with the best account of each side.
 */
static double explain(const PhModel *model, const double *points, Flight flight, int cuts,
                      GArray *out)
{
    const double step_cost = ph_step_cost(model->series.count);
    const size_t mark = out->len;
    double loss = 0;
    if (flight.count == 1 || cuts == 0) {
        g_array_append_vals(out, flight.pieces, flight.count);
        loss = loss_of(model, flight.pieces, flight.count) + step_cost * (flight.count - 1);
    } else {
        const size_t cut = highest_step(flight);
        const Flight rest = {flight.pieces + cut, flight.count - cut};
        loss = explain(model, points, (Flight){flight.pieces, cut}, cuts - 1, out) + step_cost;
        loss += explain(model, points, rest, cuts - 1, out);
    }
    const size_t length = flight.pieces[flight.count - 1].end - flight.pieces->start;
    if (flight.count == 1 || length <= LEAST_DRIFT_POINTS)
        return loss;

    /* A cost may creep up by a share each time, or by an amount. */
    for (int additive = 0; additive <= !model->series.scale.linear; additive++) {
        PhPiece ramp[3];
        const size_t count = ramp_pieces(points, flight, additive, ramp);
        const double ramp_loss = loss_of(model, ramp, count) + RAMP_COST * step_cost;
        if (count > 0 && ramp_loss < loss) {
            loss = ramp_loss;
            g_array_set_size(out, mark);
            g_array_append_vals(out, ramp, count);
        }
    }
    return loss;
}

static Flight longest_flight(const PhPiece *pieces, size_t most)
{
    size_t count = MIN(most, 2);
    while (count < most &&
           (pieces[count].level > pieces[count - 1].level) == (pieces[1].level > pieces[0].level))
        count++;
    return (Flight){pieces, count};
}

void ph_drifts_find(PhModel *model)
{
    const size_t count = model->pieces->len;
    if (count == 1)
        return;
    g_autofree double *points = tame_points(model);
    GArray *out = g_array_new(false, false, sizeof(PhPiece));
    for (size_t next = 0; next < count;) {
        const Flight flight = longest_flight(ph_piece(model, next), count - next);
        explain(model, points, flight, MOST_CUTS, out);
        next += flight.count;
        /* The level where one flight ends is where the next one starts. */
        const PhPiece *landing = &g_array_index(out, PhPiece, out->len - 1);
        if (next < count && landing->rise == 0) {
            *ph_piece(model, --next) = *landing;
            g_array_set_size(out, out->len - 1);
        }
    }
    g_array_unref(model->pieces);
    model->pieces = out;
}
