#include "widget.h"

int main(void) { return widgets(); }
