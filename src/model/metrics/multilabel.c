/* Scores of several yes-or-no targets. A label is predicted if its probability is above a half. */

#include "model/metrics/outcomes.h"

/* Total weights. */
typedef struct {
    double actual, claimed, right, loss;
} counts;

static void add_label(const slm_outcomes *o, size_t t, counts *c)
{
    for (size_t i = 0, at = t; i < o->rows; i++, at += o->targets) {
        double p = o->predicted[at], weight = o->weight[i];
        bool yes = o->truth[at] == 1;
        c->actual += yes ? weight : 0;
        c->claimed += p > 0.5 ? weight : 0;
        c->right += yes && p > 0.5 ? weight : 0;
        c->loss -= weight * log(fmax(yes ? p : 1 - p, SLM_PROBABILITY_FLOOR));
    }
}

double slm_multilabel_log_loss(const slm_outcomes *o)
{
    counts all = {0};
    for (size_t t = 0; t < o->targets; t++)
        add_label(o, t, &all);
    return all.loss / slm_outcomes_weight(o) / (double)o->targets;
}

static void set_scores(json_t **object, counts c, double weight)
{
    slm_json_set(object, "f1", slm_json_number(2 * c.right / (c.actual + c.claimed)));
    slm_json_set(object, "log_loss", slm_json_number(c.loss / weight));
    slm_json_set(object, "precision", slm_json_number(c.right / c.claimed));
    slm_json_set(object, "recall", slm_json_number(c.right / c.actual));
}

static double exact_match(const slm_outcomes *o)
{
    double right = 0;
    for (size_t i = 0; i < o->rows; i++) {
        bool all = true;
        for (size_t at = i * o->targets; at < (i + 1) * o->targets; at++)
            all &= (o->predicted[at] > 0.5) == (o->truth[at] == 1);
        right += all ? o->weight[i] : 0;
    }
    return right / slm_outcomes_weight(o);
}

bool slm_add_multilabel_metrics(json_t **root, const slm_outcomes *o, const slm_encoder *encoder)
{
    SLM_ARENA(scratch);
    slm_ranked *rows = slm_alloc(&scratch, o->rows, sizeof *rows);
    if (!rows)
        return false;
    double weight = slm_outcomes_weight(o);
    counts all = {0};
    json_t *by_target = json_object();
    for (size_t t = 0; t < o->targets; t++) {
        counts own = {0};
        add_label(o, t, &own);
        add_label(o, t, &all);
        json_t *one = json_object();
        slm_json_set(&one, "rows", slm_json_number(own.actual));
        set_scores(&one, own, weight);
        slm_json_set(&one, "auc", slm_json_number(slm_rank(o, t, t, 1, rows).auc));
        slm_json_set(&by_target, encoder->targets[t].name, one);
    }
    set_scores(root, all, weight * (double)o->targets);
    slm_json_set(root, "exact_match", slm_json_number(exact_match(o)));
    slm_json_set(root, "by_target", by_target);
    return true;
}
