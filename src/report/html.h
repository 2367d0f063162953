/* Pieces of an HTML page, and plots in it as SVG. The page runs no script and loads nothing. */
#ifndef SLM_REPORT_HTML_H
#define SLM_REPORT_HTML_H

#include "base/text.h"

/* Everything up to the end of the heading; `title` is the user's text. */
void slm_html_begin(slm_text *html, const char *title);

/* The user's text, which stays text, between two pieces of our own markup. */
void slm_html_text(slm_text *html, const char *before, const char *text, const char *after);

/* A number between two pieces of markup; NAN is shown as a dash. */
void slm_html_number(slm_text *html, const char *before, const char *format, double value,
                     const char *after);

/* One tile of a <div class=scores>. */
void slm_html_score(slm_text *html, const char *name, const char *format, double value,
                    const char *hint);

/* A table that scrolls sideways on a narrow screen. Its first row is left open for headings. */
void slm_html_table(slm_text *html);
void slm_html_table_end(slm_text *html);

/* A table cell with a bar of length `share`, from 0 to 1. */
void slm_html_bar(slm_text *html, double share);

typedef struct {
    const char *title; /* may be the user's text */
    double low, high;
    bool percent; /* values are fractions */
    bool log;
} slm_axis;

/* An axis that holds nothing yet, and one widened to hold some values. */
slm_axis slm_axis_named(const char *title);
void slm_axis_hold(slm_axis *axis, const double *values, size_t count);

typedef struct {
    slm_text *html;
    slm_axis x, y;
} slm_plot;

/* The number of colours. */
enum { SLM_SERIES = 6 };

slm_plot slm_plot_begin(slm_text *html, slm_axis x, slm_axis y);
void slm_plot_line(const slm_plot *plot, size_t series, const double *x, const double *y,
                   size_t count);
void slm_plot_dot(const slm_plot *plot, size_t series, double x, double y, double radius);
/* Shades the plot from one x to another. */
void slm_plot_band(const slm_plot *plot, size_t series, double from, double to);
/* The dashed line y = slope x, which a perfect model would follow. */
void slm_plot_guide(const slm_plot *plot, double slope);
/* A faint layer of boxes, which darkens those that it covers. */
void slm_plot_shade(const slm_plot *plot);
void slm_plot_box(const slm_plot *plot, double left, double right, double low, double high);
void slm_plot_shade_end(const slm_plot *plot);
void slm_plot_end(const slm_plot *plot);

/* A series' colour and name, for a caption. */
void slm_plot_key(slm_text *html, size_t series, const char *name);

#endif
