#include "report/multilabel.h"

void slm_report_labels(slm_report *r)
{
    slm_text *html = &r->html;
    slm_text_printf(html, "<h2>Scores</h2>\n<div class=scores>");
    slm_html_score(html, "F1", "%.3f", slm_member(r->metrics, "f1"),
                   "Of all the labels together; 1 is perfect");
    slm_html_score(html, "Log loss", "%.3f", slm_member(r->metrics, "log_loss"),
                   "The mean over labels; 0 is perfect");
    slm_html_score(html, "Every label right", "%.1f%%", 100 * slm_member(r->metrics, "exact_match"),
                   "A label is predicted if its probability is above a half");
    slm_text_printf(html, "</div>\n");
    slm_report_breakdown(r, true);
}
