#include "analysis/interval.h"

#include <math.h>
#include <string.h>

#define Z_95 1.96
#define UNSEEN_PERIODS 3 /* no sample at all means fewer events than this, 19 times in 20 */

/* Half an interval may be this much of the value, as it is with 25 samples on either side. */
#define WIDEST_OF_VALUE 0.56
#define NARROW_OF_RANGE 0.05 /* half an interval within this of the metric's range is fine */
/* A top-down share is judged in points: a small one is the difference of large ones. */
#define NARROW_SHARE 10
#define WIDEST_SHARE 20

/* Each count moves to its own bounds in turn, and the effects add as independent errors do. */
void interval_estimate(struct value *value, const struct formula *formula,
                       const struct formula_inputs *inputs, const struct sample_size *sizes)
{
    double names[FORMULA_MAX_NAMES], below = 0, above = 0;
    struct formula_inputs moved = *inputs;

    moved.names = names;
    for (size_t i = 0; i < formula->name_count; i++) {
        /* Events with no sample behind them are a remainder that was counted. */
        if (sizes[i].period <= 0 || (sizes[i].samples == 0 && inputs->names[i] > 0))
            continue;
        double count = inputs->names[i], samples = sizes[i].samples;
        double factor = samples > 0 ? exp(Z_95 / sqrt(samples)) : 1;
        const double bounds[] = {count / factor,
                                 samples > 0 ? count * factor : UNSEEN_PERIODS * sizes[i].period};

        memcpy(names, inputs->names, formula->name_count * sizeof *names);
        for (size_t side = 0; side < LENGTH(bounds); side++) {
            names[i] = bounds[side];
            double effect = formula_evaluate(formula, &moved) - value->number;
            *(effect < 0 ? &below : &above) += effect * effect;
        }
    }
    value->low = value->number - sqrt(below);
    value->high = value->number + sqrt(above);
    if (value->number >= 0)
        value->low = fmax(value->low, 0);
}

bool interval_is_too_wide(const struct value *value, const struct metric *metric)
{
    double half = (value->high - value->low) / 2;

    if (half <= (*metric->parent ? NARROW_SHARE : NARROW_OF_RANGE * metric->full_scale))
        return false;
    return !(half <= WIDEST_OF_VALUE * fabs(value->number)) ||
           (*metric->parent && half > WIDEST_SHARE);
}
