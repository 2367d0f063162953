#include <stdlib.h>
#define KNOB(name, value) (getenv("K_" #name) ? atof(getenv("K_" #name)) : (value))
