#include "report/html.h"

#include <math.h>
#include <string.h>

static const char style[] =
    ":root{color-scheme:light dark;--ink:#1c2430;--soft:#586373;--rule:#dde2e8;--paper:#fff;"
    "--card:#f5f7f9;--warn:#fdf3dc;--c0:#1668b3;--c1:#d55e00;--c2:#00875f;--c3:#b8508d;"
    "--c4:#a37a00;--c5:#6a7280}\n"
    "@media screen and (prefers-color-scheme:dark){:root{--ink:#e6eaef;--soft:#a3adba;"
    "--rule:#353d48;--paper:#161a20;--card:#20262e;--warn:#3b3118;--c0:#62adf0;--c1:#f59048;"
    "--c2:#3cc79b;--c3:#e58cc0;--c4:#e0be4a;--c5:#aab2bf}}\n"
    "*{box-sizing:border-box}\n"
    "body{font:16px/1.5 system-ui,sans-serif;color:var(--ink);background:var(--paper);"
    "max-width:1040px;margin:auto;padding:24px 16px;overflow-wrap:anywhere}\n"
    "h1{font-size:1.7em;line-height:1.2;margin:0}\n"
    "h2{font-size:1.2em;margin:1.8em 0 .4em;padding-top:.8em;border-top:1px solid var(--rule)}\n"
    "h3{font-size:1em;margin:0 0 .3em}p{margin:.5em 0;max-width:75ch}\n"
    "figcaption,footer,small{color:var(--soft);font-size:.875rem}footer{margin-top:3em}\n"
    ".notice{background:var(--warn);padding:10px 14px;border-radius:6px;max-width:none}\n"
    ".scores,.plots{display:grid;gap:12px;margin:12px 0}\n"
    ".scores{grid-template-columns:repeat(auto-fit,minmax(150px,1fr))}\n"
    ".scores div{background:var(--card);padding:10px 14px;border-radius:6px}\n"
    ".scores b{display:block;font-size:1.6em;line-height:1.3}.scores small{display:block}\n"
    ".plots{gap:24px;grid-template-columns:repeat(auto-fill,minmax(min(300px,100%),1fr))}\n"
    ".pair{grid-template-columns:repeat(auto-fill,minmax(min(400px,100%),1fr))}\n"
    "figure{margin:0;min-width:0;break-inside:avoid}.wide{grid-column:1/-1}\n"
    ".signal path[class^=s]{stroke-width:1}tr th.words{white-space:normal;max-width:44em}\n"
    ".scroll{overflow-x:auto;margin:8px 0}\n"
    "table{border-collapse:collapse;font-size:.9em;font-variant-numeric:tabular-nums}\n"
    "th,td{padding:5px 10px;text-align:right;border-bottom:1px solid var(--rule);"
    "white-space:nowrap;max-width:24em;overflow:hidden;text-overflow:ellipsis}\n"
    "th:first-child{text-align:left;padding-left:0;max-width:min(24em,42vw)}\n"
    "@media (max-width:480px){table{font-size:.82em}th,td{padding:5px 6px}}\n"
    "tr:first-child th{color:var(--soft)}tr+tr th{font-weight:400}\n"
    ".dense th,.dense td{padding:2px 4px;font-size:.85em}\n"
    ".bar{width:min(220px,28vw);min-width:60px}"
    ".bar i{display:block;height:10px;background:var(--c0);border-radius:2px}\n"
    ".key{display:inline-block;margin-right:1em}"
    ".key i{display:inline-block;width:14px;height:4px;margin:0 5px 3px 0;background:var(--c)}\n"
    "svg{display:block;width:100%;max-width:460px;font-size:11px;fill:var(--soft)}\n"
    "svg path{fill:none;stroke:var(--c);stroke-width:2;stroke-linejoin:round}"
    "svg circle,svg rect{fill:var(--c)}\n"
    "svg.strip{max-width:none;height:22px;background:var(--card);margin-bottom:8px}\n"
    "svg .rule{stroke:var(--rule);stroke-width:1}"
    "svg .guide{stroke:var(--soft);stroke-width:1;stroke-dasharray:4 3}\n"
    "svg .shade{fill:var(--c0);stroke:none;opacity:.18}\n"
    ".cloud circle{opacity:.4}.bubbles circle{opacity:.75}\n"
    ".s0{--c:var(--c0)}.s1{--c:var(--c1)}.s2{--c:var(--c2)}.s3{--c:var(--c3)}.s4{--c:var(--c4)}"
    ".s5{--c:var(--c5)}\n";

void slm_html_begin(slm_text *html, const char *title)
{
    slm_text_printf(html,
                    "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
                    "<meta name=viewport content='width=device-width,initial-scale=1'>\n"
                    "<meta http-equiv=Content-Security-Policy "
                    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
                    "<style>\n%s</style>\n",
                    style);
    slm_html_text(html, "<title>", title, "</title>\n");
    slm_html_text(html, "<h1>", title, "</h1>\n");
}

void slm_html_text(slm_text *html, const char *before, const char *text, const char *after)
{
    slm_text_printf(html, "%s", before);
    for (size_t left = strlen(text); left;) {
        size_t bytes = slm_utf8_length(text, left);
        if (bytes == 0 || (unsigned char)*text < ' ')
            slm_text_printf(html, "%s", bytes ? " " : "?");
        else if (strchr("<>&\"'", *text))
            slm_text_printf(html, "&#%d;", *text);
        else
            slm_text_append(html, text, bytes);
        text += slm_max(bytes, 1);
        left -= slm_max(bytes, 1);
    }
    slm_text_printf(html, "%s", after);
}

void slm_html_number(slm_text *html, const char *before, const char *format, double value,
                     const char *after)
{
    slm_text_printf(html, "%s", before);
    if (isfinite(value))
        slm_text_printf(html, format, value);
    else
        slm_text_printf(html, "–");
    slm_text_printf(html, "%s", after);
}

void slm_html_table(slm_text *html)
{
    slm_text_printf(html, "<div class=scroll tabindex=0><table><tr>");
}

void slm_html_table_end(slm_text *html)
{
    slm_text_printf(html, "</table></div>\n");
}

void slm_html_bar(slm_text *html, double share)
{
    slm_text_printf(html, "<td class=bar><i style='width:%.1f%%'></i>",
                    100 * fmin(fmax(share, 0), 1));
}

void slm_html_score(slm_text *html, const char *name, const char *format, double value,
                    const char *hint)
{
    slm_text_printf(html, "<div>%s", name);
    slm_html_number(html, "<b>", format, value, "</b>");
    slm_text_printf(html, "<small>%s</small></div>\n", hint);
}
