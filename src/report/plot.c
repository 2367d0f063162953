/* Plots are drawn about as wide as a phone's screen, so that their text can be read on one. */
#include "report/html.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { WIDTH = 340, HEIGHT = 230, LEFT = 62, RIGHT = 322, TOP = 10, BOTTOM = 190 };
enum { MOST_TICKS = 12, LONGEST_TITLE = 24 };

slm_axis slm_axis_named(const char *title)
{
    return (slm_axis){.title = title, .low = INFINITY, .high = -INFINITY};
}

void slm_axis_hold(slm_axis *axis, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (fabs(values[i]) < 1e300) {
            axis->low = fmin(axis->low, values[i]);
            axis->high = fmax(axis->high, values[i]);
        }
}

/* Adds a margin, so that no point sits on the edge, and gives a single value some room. */
static slm_axis padded(slm_axis axis)
{
    if (axis.low > axis.high)
        axis.low = axis.high = 1;
    if (axis.log) {
        axis.low = fmax(axis.low, 1) / 1.25;
        axis.high = fmax(axis.high, 3 * axis.low) * 1.25;
        return axis;
    }
    double size = fmax(fabs(axis.low), fabs(axis.high)), span = axis.high - axis.low;
    double margin = span > fmax(1e-9 * size, 1e-200) ? span / 30 : size > 1e-200 ? size / 20 : 1;
    axis.low -= margin;
    axis.high += margin;
    return axis;
}

static double place(const slm_axis *axis, double value, double from, double to)
{
    double share = axis->log ? log(value / axis->low) / log(axis->high / axis->low)
                             : (value - axis->low) / (axis->high - axis->low);
    return from + (to - from) * fmin(fmax(share, 0), 1);
}

static double across(const slm_plot *plot, double x)
{
    return place(&plot->x, x, LEFT, RIGHT);
}

static double down(const slm_plot *plot, double y)
{
    return place(&plot->y, y, BOTTOM, TOP);
}

/* Round values on an axis: steps of 1, 2 or 5 times a power of ten. Returns how many. */
static size_t choose_ticks(const slm_axis *axis, double *ticks)
{
    size_t count = 0;
    if (axis->log) {
        for (int i = 0; i < 2 * MOST_TICKS && count < MOST_TICKS; i++) {
            double tick = (i % 2 ? 3 : 1) * pow(10, floor(i / 2.0));
            if (tick >= axis->low && tick <= axis->high &&
                (i % 2 == 0 || axis->high < 1e3 * axis->low))
                ticks[count++] = tick;
        }
        return count;
    }
    double least = (axis->high - axis->low) / 6.5, unit = pow(10, floor(log10(least)));
    double step = unit * (least <= unit ? 1 : least <= 2 * unit ? 2 : least <= 5 * unit ? 5 : 10);
    double first = ceil(axis->low / step);
    for (; count < MOST_TICKS && (first + (double)count) * step <= axis->high; count++)
        ticks[count] = (first + (double)count) * step + 0.0;
    return count;
}

static const char *tick_label(const slm_axis *axis, double value, char out[static 32])
{
    double size = fmax(fabs(axis->low), fabs(axis->high));
    if (axis->percent)
        snprintf(out, 32, "%.6g%%", 100 * value);
    else if (value != 0 && size >= 1e5 && size < 1e9 && axis->high - axis->low > size / 50)
        snprintf(out, 32, size < 1e6 ? "%.6gk" : "%.6gM", value / (size < 1e6 ? 1e3 : 1e6));
    else
        snprintf(out, 32, size < 1e9 ? "%.11g" : "%.5g", value);
    return out;
}

static void add_title(slm_text *html, const char *before, const char *title)
{
    char cut[LONGEST_TITLE + 1];
    size_t length = strnlen(title, LONGEST_TITLE);
    while (length && ((unsigned char)title[length] & 0xc0) == 0x80)
        length--;
    snprintf(cut, sizeof cut, "%.*s", (int)length, title);
    slm_html_text(html, before, cut, title[length] ? "…</text>" : "</text>");
}

slm_plot slm_plot_begin(slm_text *html, slm_axis x, slm_axis y)
{
    slm_plot plot = {html, padded(x), padded(y)};
    double ticks[MOST_TICKS];
    char label[32], tag[96];
    slm_text_printf(html, "<svg viewBox='0 0 %d %d' role=img text-anchor=middle ", WIDTH, HEIGHT);
    slm_html_text(html, "aria-label='", y.title, " against ");
    slm_html_text(html, "", x.title, "'>");
    for (size_t i = 0, count = choose_ticks(&plot.x, ticks); i < count; i++) {
        double at = across(&plot, ticks[i]);
        slm_text_printf(html, "<path class='rule' d='M%.1f %dV%d'/>", at, TOP, BOTTOM);
        if (strlen(tick_label(&plot.x, ticks[i], label)) < 8 || i % 2 == 0)
            slm_text_printf(html, "<text x=%.1f y=%d>%s</text>", at, BOTTOM + 15, label);
    }
    for (size_t i = 0, count = choose_ticks(&plot.y, ticks); i < count; i++) {
        double at = down(&plot, ticks[i]);
        slm_text_printf(html,
                        "<path class='rule' d='M%d %.1fH%d'/>"
                        "<text x=%d y=%.1f text-anchor=end>%s</text>",
                        LEFT, at, RIGHT, LEFT - 5, at + 4, tick_label(&plot.y, ticks[i], label));
    }
    snprintf(tag, sizeof tag, "<text x=%d y=%d>", (LEFT + RIGHT) / 2, HEIGHT - 6);
    add_title(html, tag, x.title);
    snprintf(tag, sizeof tag, "<text transform='rotate(-90)' x=-%d y=10>", (TOP + BOTTOM) / 2);
    add_title(html, tag, y.title);
    return plot;
}

void slm_plot_line(const slm_plot *plot, size_t series, const double *x, const double *y,
                   size_t count)
{
    slm_text_printf(plot->html, "\n<path class='s%zu' d='", series);
    for (size_t i = 0; i < count; i++)
        slm_text_printf(plot->html, "%c%.1f %.1f", i ? 'L' : 'M', across(plot, x[i]),
                        down(plot, y[i]));
    slm_text_printf(plot->html, "'/>");
}

void slm_plot_dot(const slm_plot *plot, size_t series, double x, double y, double radius)
{
    slm_text_printf(plot->html, "<circle class=s%zu cx=%.1f cy=%.1f r='%.2g'/>", series,
                    across(plot, x), down(plot, y), radius);
}

void slm_plot_band(const slm_plot *plot, size_t series, double from, double to)
{
    slm_text_printf(plot->html, "<rect class=s%zu opacity=.25 x=%.1f y=%d width=%.1f height='%d'/>",
                    series, across(plot, from), TOP, fmax(across(plot, to) - across(plot, from), 1),
                    BOTTOM - TOP);
}

void slm_plot_guide(const slm_plot *plot, double slope)
{
    slm_text_printf(plot->html, "\n<path class='guide' d='M%d %.1fL%d %.1f'/>", LEFT,
                    down(plot, slope * plot->x.low), RIGHT, down(plot, slope * plot->x.high));
}

void slm_plot_shade(const slm_plot *plot)
{
    slm_text_printf(plot->html, "\n<path class='shade' d='");
}

void slm_plot_box(const slm_plot *plot, double left, double right, double low, double high)
{
    slm_text_printf(plot->html, "M%.0f %.0fH%.0fV%.0fH%.0fz", across(plot, left), down(plot, low),
                    across(plot, right), down(plot, high), across(plot, left));
}

void slm_plot_shade_end(const slm_plot *plot)
{
    slm_text_printf(plot->html, "'/>");
}

void slm_plot_end(const slm_plot *plot)
{
    slm_text_printf(plot->html, "</svg>\n");
}

void slm_plot_key(slm_text *html, size_t series, const char *name)
{
    slm_text_printf(html, "<span class='key s%zu'><i></i>", series);
    slm_html_text(html, "", name, "</span>");
}
