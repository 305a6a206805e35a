#include "model.h"

PhModel *ph_model_new(const double *values, size_t count, PhScale scale)
{
    PhModel *model = g_new(PhModel, 1);
    *model = (PhModel){
        .series = ph_series_new(values, count, scale),
        .noise = ph_noise_assume(count),
        .pieces = g_array_new(false, false, sizeof(PhPiece)),
        .residuals = g_new(double, count),
    };
    const PhPiece whole = {0, count, ph_stretch(model, 0, count).centre};
    g_array_append_val(model->pieces, whole);
    return model;
}

void ph_model_free(PhModel *model)
{
    g_free(model->series.points);
    g_free(model->series.spreads);
    g_array_unref(model->pieces);
    g_free(model->residuals);
    g_free(model);
}

void ph_model_find_steps(PhModel *model)
{
    /* The first fit only has to be good enough to show the noise. */
    g_autoptr(GArray) levels = ph_levels_propose(&model->series);
    ph_levels_fit(model, levels);
    ph_steps_prune(model);
    ph_noise_learn(model);
    ph_levels_fit(model, levels);
    ph_steps_prune(model);
    ph_levels_place_steps(model);
    ph_steps_judge_newest(model);
}
