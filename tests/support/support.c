#include "support/support.h"

#include <stdio.h>
#include <string.h>

slimelm_error test_error;

slimelm_options *test_options(const char *settings)
{
    slimelm_options *options = slimelm_options_create();
    char copy[512], *rest;
    snprintf(copy, sizeof copy, "%s", settings);
    for (char *name = strtok_r(copy, " ", &rest); name; name = strtok_r(NULL, " ", &rest)) {
        char *value = strchr(name, '=');
        if (value)
            *value++ = '\0';
        assert_ok(slimelm_options_set(options, name, value ? value : "yes", &test_error));
    }
    return options;
}
