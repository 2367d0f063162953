/* A clock rises, but so does a swept setting, or a measurement that the table was sorted by. The
 * numbers alone cannot always tell them apart. So the less a name says, the more the numbers must.
 */
#include "data/split/survey.h"

#include "base/sort.h"
#include "data/roles/rows.h"
#include "data/split/name_words.h"

enum { STRIDES = 12, FEW_STRIDES = 4, LEAST_RESTARTS = 3, FIRST_YEAR = 1500, LAST_YEAR = 2200 };

#define FEW_STALLS 0.04
#define UNIX_TIME 1e9 /* seconds from 1970 to 2001 */

typedef enum { QUANTITY, NO_HINT, MAY_COUNT, TIME, STAMP } hint;

static hint hint_of(const char *name)
{
    static const char stamps[] = "timestamp,timestamps,stamp,datetime,unixtime,millis";
    static const char times[] = "time,t,ts,tick,ticks,clock,elapsed,uptime,epoch,date,unix,utc,sec,"
                                "secs,second,seconds,ms,msec,milliseconds,us,usec,micros,"
                                "microseconds,ns,seq,sequence,counter";
    static const char counts[] = "minute,minutes,hour,hours,day,days,sample,frame,packet,record,"
                                 "reading,row,step,index,idx,count,n,i";
    static const char fillers[] = "s,h,min,in,since,boot,start,rel,relative,sys,system,log,device,"
                                  "local,no,nr,num,number";
    static const char quantities[] =
        "rpm,speed,temp,temperature,load,torque,force,pressure,flow,volt,volts,"
        "voltage,current,amps,power,duty,freq,frequency,hz,wavelength,angle,position,distance,"
        "depth,height,level,weight,dose,age,year";
    slm_name_words words = slm_words_of(name);
    if (slm_count_words(&words, stamps))
        return STAMP;
    if (name[0] == 'T' && !words.word[0][1]) /* a temperature */
        return QUANTITY;
    if (words.count > 1 && slm_word_is(words.word[words.count - 1], "at")) /* "logged_at" */
        return TIME;
    size_t timed = slm_count_words(&words, times), counted = slm_count_words(&words, counts);
    if (timed + counted + slm_count_words(&words, fillers) == words.count && timed + counted)
        return timed ? TIME : MAY_COUNT;
    if (slm_count_words(&words, "time,clock,tick,ticks,counter,seq"))
        return MAY_COUNT;
    return slm_count_words(&words, quantities) ? QUANTITY : NO_HINT;
}

/* Whether most of the steps between values `stride` apart are about the usual one. */
static bool steps_evenly(const double *values, size_t count, size_t stride, double *room)
{
    size_t steps = 0, even = 0;
    for (size_t i = stride; i < count; i += stride)
        room[steps++] = values[i] - values[i - stride];
    double usual = slm_median(room, steps);
    for (size_t i = 0; i < steps; i++)
        even += fabs(room[i] - usual) < usual / 3;
    return 3 * even > 2 * steps;
}

/* Whether hardly a step is far below the usual one. A clock with jitter has none such, and one in
 * six is when a measurement has been sorted. */
static bool never_stalls(const double *values, size_t count, double *room)
{
    size_t stalls = 0;
    for (size_t i = 1; i < count; i++)
        room[i - 1] = values[i] - values[i - 1];
    double usual = slm_median(room, count - 1);
    for (size_t i = 0; i + 1 < count; i++)
        stalls += room[i] <= usual / 4;
    return (double)stalls < FEW_STALLS * (double)count;
}

/* Whether whole numbers go up by one, nearly always, and are not years. */
static bool counts_rows(const double *values, size_t count)
{
    size_t ones = 0;
    for (size_t i = 1; i < count; i++)
        ones += values[i] == values[i - 1] + 1 && values[i] == floor(values[i]);
    return 4 * ones > 3 * count && !(values[0] >= FIRST_YEAR && values[count - 1] <= LAST_YEAR);
}

/* Falls of over half the way back to the start. A smaller one is a row that came late. */
static size_t count_restarts(const double *values, size_t count)
{
    double least = values[0];
    size_t restarts = 0;
    for (size_t i = 1; i < count; i++) {
        least = fmin(least, values[i]);
        restarts += values[i] < (least + values[i - 1]) / 2;
    }
    return restarts;
}

static slm_clock_verdict judge_rising(hint name, const double *values, size_t count,
                                      slm_clock_signs signs, double *room)
{
    size_t restarts = count_restarts(values, count);
    bool ticks = steps_evenly(values, count, 1, room);
    if (name != STAMP && !signs.measured && (restarts || !ticks)) /* an axis of a grid */
        return (slm_clock_verdict){0};
    /* Where one curve is recorded many times, the time since its start is an ordinary input. */
    if (restarts >= LEAST_RESTARTS)
        return (slm_clock_verdict){.leave_out =
                                       name == STAMP || (name == TIME && !signs.regression),
                                   .restarts = name >= TIME};
    bool steady = ticks || steps_evenly(values, count, count / STRIDES, room) ||
                  steps_evenly(values, count, count / FEW_STRIDES, room);
    bool regular = ticks || (steady && never_stalls(values, count, room));
    bool by_name = name >= TIME || (name == MAY_COUNT && steady);
    bool by_numbers = (steady && (values[0] >= UNIX_TIME || signs.classes_recur)) ||
                      (regular && (signs.class_runs || signs.series)) ||
                      (!signs.regression && counts_rows(values, count));
    return (slm_clock_verdict){.leave_out = by_name || (by_numbers && signs.measured)};
}

slimelm_status slm_judge_clock(const slm_survey *v, size_t input, slm_clock_signs signs,
                               slm_clock_verdict *out, slm_ctx *ctx)
{
    *out = (slm_clock_verdict){0};
    const slm_course *course = &v->courses[input];
    slm_rows rows = v->roles->rows;
    hint name = hint_of(slm_column_name(v->table, v->roles->inputs[input]));
    if (name == QUANTITY || course->deviation == 0 || (!course->rising && name < TIME))
        return SLIMELM_OK;
    SLM_ARENA(scratch);
    double *values, *room;
    SLM_NEW(ctx, &scratch, values, rows.count);
    SLM_NEW(ctx, &scratch, room, rows.count);
    SLM_TRY(slm_column_numbers(v->table, v->roles->inputs[input], rows, values, 1, ctx));
    size_t count = slm_drop_missing(values, rows.count);
    if (count < STRIDES)
        return SLIMELM_OK;
    if (course->rising) {
        *out = judge_rising(name, values, count, signs, room);
        return SLIMELM_OK;
    }
    slm_sort(values, count);
    bool ticks = steps_evenly(values, count, 1, room);
    out->leave_out = name == STAMP || ticks || values[0] >= UNIX_TIME || course->sorted;
    out->shuffled = ticks && !course->sorted && count == rows.count;
    return SLIMELM_OK;
}
