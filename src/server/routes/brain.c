/* The brain routes. */
#include "sqlbridge/server/route.h"

const sb_route sb_routes_brain[] = {{0}};
