/* Decides which of the fitted steps to believe, each by the noise around it. */
#include "model.h"

/* A step is judged on this many points to each side. */
#define NEAR_POINTS 100
/* The largest chance that noise made a step: to report it, and to confirm the newest. */
#define STEP_CHANCE 5e-5
#define CONFIRMED_CHANCE 1e-5
/*
 * Few or wild points cannot give such odds, so an obvious change needs far shorter ones: one of
 * this share in a short history, and of PH_OBVIOUS_HEIGHT in any.
 */
#define OBVIOUS_SHARE 0.1
#define OBVIOUS_ALLOWANCE 50

/* A level this brief may be a run of noise. */
#define BRIEF_POINTS 10
/* Anything this share as high is a precedent for it. */
#define LIKE_HEIGHT 0.72
/* So many like excursions, within this many pieces of one, are a habit of the machine. */
#define HABITUAL_EXCURSIONS 3
#define NEAR_PIECES 8
/* The largest chance of such a run: anywhere in the history, and at its end to be confirmed. */
#define EXCURSION_CHANCE 1e-7
#define CONFIRMED_RUN_CHANCE 1e-3
/* A step that has stood for this many points is confirmed, however narrowly it passes. */
#define SETTLED_POINTS 20
/* Each point of an unconfirmed step lies at least this many deviations out. */
#define NEWEST_DEVIATIONS 2.0

typedef struct {
    PhStretch before, after;
    double height;
    double chance; /* that noise made it; 1 if it is too low to matter */
} Step;

static bool is_obvious(const PhSeries *series, const Step *step)
{
    const double before = step->before.value;
    if (series->count < PH_ENOUGH_POINTS)
        return fabs(step->after.value - before) >= OBVIOUS_SHARE * fabs(before);
    return !series->scale.linear && fabs(step->height) >= PH_OBVIOUS_HEIGHT;
}

static Step measure_step(const PhModel *model, size_t start, size_t at, size_t end)
{
    const PhStretch before = ph_stretch(model, at - MIN(at - start, NEAR_POINTS), at);
    const PhStretch after = ph_stretch(model, at, MIN(end, at + NEAR_POINTS));
    Step step = {before, after, after.centre - before.centre, 1};
    if (fabs(step.height) < PH_LEAST_HEIGHT * sqrt((before.variance + after.variance) / 2))
        return step;

    const double memory = model->noise.memory;
    const double error = sqrt(before.variance / ph_independent_points(before.count, memory) +
                              after.variance / ph_independent_points(after.count, memory));
    step.chance = ph_student_chance(step.height / error, model->noise.freedom);
    if (is_obvious(&model->series, &step))
        step.chance /= OBVIOUS_ALLOWANCE;
    return step;
}

static Step step_before(const PhModel *model, const PhPiece *piece)
{
    return measure_step(model, piece[-1].start, piece->start, piece->end);
}

static void join_last_pieces(PhModel *model)
{
    ph_last_piece(model)[-1].end = ph_last_piece(model)->end;
    g_array_set_size(model->pieces, model->pieces->len - 1);
}

static void refit_levels(PhModel *model)
{
    for (PhPiece *piece = ph_piece(model, 0); piece <= ph_last_piece(model); piece++)
        piece->level = ph_stretch(model, piece->start, piece->end).centre;
    ph_noise_measure(model);
}

/* How far a brief piece lies beyond the nearer of its neighbours; 0 if it is no excursion. */
static double excursion_height(const PhModel *model, size_t index)
{
    const PhPiece *piece = ph_piece(model, index);
    if (piece == ph_last_piece(model) || piece->end - piece->start > BRIEF_POINTS)
        return 0;
    const double over_next = piece->level - piece[1].level;
    const double over_last = index > 0 ? piece->level - piece[-1].level : over_next;
    if ((over_last > 0) != (over_next > 0))
        return 0;
    return fabs(over_last) < fabs(over_next) ? over_last : over_next;
}

/* Whether a piece is a spike, or an excursion like others in the noise or in the fit. */
static bool is_passing(const PhModel *model, size_t index)
{
    const PhPiece *piece = ph_piece(model, index);
    if (piece == ph_last_piece(model))
        return false;
    /* The first piece only needs one step, and a short history has no points to spare. */
    if (piece->end - piece->start < PH_LASTING_POINTS - (index == 0))
        return true;
    const double like = LIKE_HEIGHT * excursion_height(model, index);
    if (like == 0)
        return false;
    size_t alike = 0;
    const size_t end = MIN(index + NEAR_PIECES + 1, model->pieces->len);
    for (size_t other = index - MIN(index, NEAR_PIECES); other < end; other++)
        alike += excursion_height(model, other) / like > 1;
    return alike >= HABITUAL_EXCURSIONS ||
           ph_run_chance(model, piece->start, piece->end, like) > EXCURSION_CHANCE;
}

/* Gives each passing piece to the neighbour that is nearer in level. */
static void drop_passing_pieces(PhModel *model)
{
    GArray *kept = g_array_new(false, false, sizeof(PhPiece));
    size_t start = 0;
    for (size_t i = 0; i < model->pieces->len; i++) {
        const PhPiece *piece = ph_piece(model, i);
        PhPiece *last = kept->len > 0 ? &g_array_index(kept, PhPiece, kept->len - 1) : NULL;
        if (!is_passing(model, i)) {
            const PhPiece widened = {start, piece->end, piece->level};
            g_array_append_val(kept, widened);
            start = piece->end;
        } else if (last && fabs(piece->level - last->level) < fabs(piece->level - piece[1].level)) {
            start = last->end = piece->end;
        }
    }
    g_array_unref(model->pieces);
    model->pieces = kept;
}

static void drop_steps_likelier_than(PhModel *model, double chance)
{
    g_autoptr(GArray) fitted = model->pieces;
    model->pieces = g_array_sized_new(false, false, sizeof(PhPiece), fitted->len);
    for (size_t i = 0; i < fitted->len; i++) {
        g_array_append_val(model->pieces, g_array_index(fitted, PhPiece, i));
        while (model->pieces->len > 1 && step_before(model, ph_last_piece(model)).chance > chance)
            join_last_pieces(model);
    }
}

void ph_steps_prune(PhModel *model)
{
    drop_passing_pieces(model);
    /* The weakest go first, as a false step cuts short the evidence for a true one beside it. */
    drop_steps_likelier_than(model, sqrt(STEP_CHANCE));
    drop_steps_likelier_than(model, STEP_CHANCE);
    refit_levels(model);
}

/* Makes a piece of the newest points, so that they no longer count as noise. */
static void split_off_newest(PhModel *model, size_t length)
{
    const size_t end = model->series.count;
    const PhPiece newest = {end - length, end, .unconfirmed = true};
    ph_last_piece(model)->end = newest.start;
    g_array_append_val(model->pieces, newest);
    refit_levels(model);
}

/* Whether the last piece is a step, with each of its points well on the way to the new level. */
static bool newest_stands_out(const PhModel *model)
{
    const PhPiece *newest = ph_last_piece(model);
    const Step step = step_before(model, newest);
    if (step.chance > STEP_CHANCE)
        return false;
    const double least =
        fmax(NEWEST_DEVIATIONS * sqrt(step.before.variance), fabs(step.height) / 2);
    for (size_t i = newest->start; i < newest->end; i++)
        if ((model->series.points[i] - step.before.centre) / copysign(least, step.height) < 1)
            return false;
    return ph_run_chance(model, newest->start, newest->end, step.height) <= PH_USUAL_SPIKE_CHANCE;
}

/* The fit cannot see a step in the last few points, as they gain less than it costs. */
static void look_for_newest_step(PhModel *model)
{
    const size_t room = model->series.count - ph_last_piece(model)->start;
    for (size_t length = PH_LASTING_POINTS; length > 0; length--) {
        if (room < length + 2) /* one point alone is no level to step from */
            continue;
        split_off_newest(model, length);
        if (newest_stands_out(model))
            return;
        join_last_pieces(model);
    }
    refit_levels(model);
}

void ph_steps_judge_newest(PhModel *model)
{
    PhPiece *last = ph_last_piece(model);
    const size_t length = last->end - last->start;
    if (model->pieces->len > 1 && length < SETTLED_POINTS) {
        const Step step = step_before(model, last);
        const double run_chance = ph_run_chance(model, last->start, last->end, step.height);
        if (length < PH_LASTING_POINTS || run_chance > PH_USUAL_SPIKE_CHANCE) {
            join_last_pieces(model);
        } else if (step.chance > CONFIRMED_CHANCE || run_chance > CONFIRMED_RUN_CHANCE) {
            last->unconfirmed = true;
            return;
        }
    }
    look_for_newest_step(model);
}

double ph_steps_chance_anywhere(const PhModel *model, const PhPiece *piece)
{
    const Step step = step_before(model, piece);
    return is_obvious(&model->series, &step) ? 0 : step.chance * model->series.count;
}
