#include "widget.h"

int widgets(void) { return 0; }
